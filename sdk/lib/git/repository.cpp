#include <hame/git/handles.hpp>
#include <hame/git/repository.hpp>

namespace hame::git {
namespace {

constexpr const char* own_email = "hame@localhost";

void start_library() {
  [[maybe_unused]] static const bool started = [] {
    check(git_libgit2_init());
    // It would look up each entry of each new tree, though Hame has just written or read it.
    return check(git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0)) == 0;
  }();
}

git_repository* open_repository(const fs::path& folder, unsigned flags, bool must_exist) {
  start_library();
  git_repository* handle = nullptr;
  if (const int code = git_repository_open_ext(&handle, folder.c_str(), flags, nullptr);
      must_exist || code != GIT_ENOTFOUND) {
    check(code);
  }
  return handle;
}

Handle<git_signature> signature() {
  return make(git_signature_free, git_signature_now, "Hame", own_email);
}

bool stash(git_repository* repository, unsigned flags) {
  git_oid id;
  const int code = git_stash_save(&id, repository, signature().get(), "left here before", flags);
  return code != GIT_ENOTFOUND && code != GIT_EUNBORNBRANCH && check(code) == 0;
}

}  // namespace

Repository::Repository(git_repository* handle) : handle_(handle, git_repository_free) {}

Repository::Repository(const fs::path& folder)
    : Repository(open_repository(folder, GIT_REPOSITORY_OPEN_NO_SEARCH, true)) {}

Repository Repository::make(const fs::path& folder, const std::vector<std::string>& ignored) {
  start_library();
  Repository made(
      git::make(git_repository_free, git_repository_init, folder.c_str(), 0U).release());
  write_file(made.git_folder() / "info/exclude", fmt::format("{}\n", fmt::join(ignored, "\n")));
  write_file(made.git_folder() / "info/attributes", "* -text -filter -ident -eol !diff\n");
  return made;
}

void Repository::make_bare(const fs::path& folder) {
  start_library();
  const auto made = git::make(git_repository_free, git_repository_init, folder.c_str(), 1U);
  check(git_repository_set_head(made.get(), "refs/heads/main"));
}

std::optional<Repository> Repository::around(const fs::path& folder) {
  git_repository* handle = open_repository(folder, 0, false);
  const Repository found(handle);
  return handle && git_repository_is_bare(handle) == 0 ? std::optional(found) : std::nullopt;
}

fs::path Repository::work_folder() const {
  return fs::canonical(git_repository_workdir(handle()));
}

fs::path Repository::git_folder() const {
  return fs::canonical(git_repository_commondir(handle()));
}

fs::path Repository::objects_folder() const {
  return git_folder() / "objects";
}

std::vector<std::string> Repository::tracked_files() const {
  const auto index = git::make(git_index_free, git_repository_index, handle());
  std::vector<std::string> files(git_index_entrycount(index.get()));
  for (size_t i = 0; i < files.size(); ++i) {
    files[i] = git_index_get_byindex(index.get(), i)->path;
  }
  return files;
}

bool Repository::ignores(const std::string& path) const {
  int ignored = 0;
  check(git_ignore_path_is_ignored(&ignored, handle(), path.c_str()));
  return ignored != 0;
}

std::string Repository::commit(const std::string& tree, const std::vector<std::string>& parents,
                               const std::string& message) const {
  const git_oid tree_id = parse_id(tree);
  const auto files = git::make(git_tree_free, git_tree_lookup, handle(), &tree_id);
  std::vector<Handle<git_commit>> held;
  std::vector<const git_commit*> before;
  for (const std::string& parent : parents) {
    if (!parent.empty()) {
      before.push_back(held.emplace_back(find_commit(handle(), parent)).get());
    }
  }
  const auto author = signature();
  git_oid id;
  check(git_commit_create(&id, handle(), nullptr, author.get(), author.get(), nullptr,
                          message.c_str(), files.get(), before.size(), before.data()));
  return git_oid_tostr_s(&id);
}

std::string Repository::set_branch(const std::string& name, const std::string& commit) const {
  const auto point = [&](const std::string& branch, const git_oid& id) {
    return git::make(git_reference_free, git_reference_create, handle(),
                     ("refs/heads/" + branch).c_str(), &id, 1, "hame");
  };
  git_oid now;
  const bool exists =
      git_reference_name_to_id(&now, handle(), ("refs/heads/" + name).c_str()) == 0;
  const std::string tip = exists ? git_oid_tostr_s(&now) : "";
  std::string kept;
  if (exists && tip != commit &&
      git_commit_committer(find_commit(handle(), tip).get())->email !=
          std::string_view(own_email)) {
    kept = fmt::format("{}-yours-{:.7}", name, tip);
    point(kept, now);
    if (git_branch_is_head(point(name, now).get()) == 1) {
      check(git_repository_set_head(handle(), ("refs/heads/" + kept).c_str()));
    }
  }
  if (tip != commit) {
    point(name, parse_id(commit));
  }
  return kept;
}

std::string Repository::diff(const std::string& from, const std::string& to, size_t most) const {
  struct Patch {
    std::string text;
    size_t most;
  } patch{"", most};
  const auto changes =
      git::make(git_diff_free, git_diff_tree_to_tree, handle(), tree_of(handle(), from).get(),
                tree_of(handle(), to).get(), nullptr);
  const auto add_line = [](const git_diff_delta*, const git_diff_hunk*, const git_diff_line* line,
                           void* self) -> int {
    Patch& into = *static_cast<Patch*>(self);
    if (std::string_view("+- ").contains(line->origin)) {
      into.text += line->origin;
    }
    into.text.append(line->content, std::min(line->content_len, into.most));
    return into.text.size() > into.most ? GIT_EUSER : 0;
  };
  const int code = git_diff_print(changes.get(), GIT_DIFF_FORMAT_PATCH, add_line, &patch);
  if (code == GIT_EUSER) {
    return patch.text + fmt::format("\n[cut here; `git diff {} {}` has the rest]\n", from, to);
  }
  check(code);
  return patch.text;
}

bool Repository::switch_to(const std::string& branch, const std::string& commit) const {
  bool stashed = stash(handle(), GIT_STASH_DEFAULT);
  const auto target = find_commit(handle(), commit);
  git_checkout_options options;
  check(git_checkout_options_init(&options, GIT_CHECKOUT_OPTIONS_VERSION));
  const auto check_out = [&](unsigned strategy) {
    options.checkout_strategy = strategy;
    return git_checkout_tree(handle(), reinterpret_cast<git_object*>(target.get()), &options);
  };
  // Files that git does not track stay where they are, unless they are in the way.
  int code = check_out(GIT_CHECKOUT_SAFE | GIT_CHECKOUT_RECREATE_MISSING);
  if (code == GIT_ECONFLICT) {
    stashed |= stash(handle(), GIT_STASH_INCLUDE_UNTRACKED);
    code = check_out(GIT_CHECKOUT_FORCE);
  }
  check(code);
  set_branch(branch, commit);
  check(git_repository_set_head(handle(), ("refs/heads/" + branch).c_str()));
  return stashed;
}

void Repository::remove_stale_locks() const {
  const fs::path folder = git_folder();
  for (const fs::path& place : {folder, folder / "refs", folder / "refs/heads"}) {
    for (const auto& entry : fs::directory_iterator(place)) {
      if (entry.path().extension() == ".lock") {
        fs::remove(entry);
      }
    }
  }
}

void set_durable() {
  start_library();
  check(git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1));
}

}  // namespace hame::git
