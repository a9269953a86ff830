#include <sys/stat.h>

#include <hame/base/text.hpp>
#include <hame/git/checkout.hpp>
#include <hame/git/handles.hpp>

namespace hame::git {
namespace {

constexpr size_t telling_bytes = 8000;  // in which a NUL makes a file binary, as for git
constexpr int long_ago_seconds = 10 * 365 * 24 * 3600;
constexpr size_t longest_path = 1024;

std::string raw(const git_oid& id) {
  return {reinterpret_cast<const char*>(id.id), sizeof id.id};
}

git_filemode_t mode_of(const Stamp& stamp) {
  if (S_ISLNK(stamp.mode)) {
    return GIT_FILEMODE_LINK;
  }
  return (stamp.mode & S_IXUSR) != 0 ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
}

bool is_folder(const git_tree_entry* entry) {
  return entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

}  // namespace

// Each function takes a path from the top of the folder. A folder's is "" or ends in `/`.
struct Checkout::Walk {
  Handle<git_tree> subtree(const git_tree_entry* entry) const {
    return is_folder(entry)
               ? make(git_tree_free, git_tree_lookup, repository, git_tree_entry_id(entry))
               : Handle<git_tree>(nullptr, git_tree_free);
  }

  std::string bytes_of(const git_tree_entry* entry) const {
    if (!entry || is_folder(entry)) {
      return "";
    }
    const auto blob = make(git_blob_free, git_blob_lookup, repository, git_tree_entry_id(entry));
    return {static_cast<const char*>(git_blob_rawcontent(blob.get())),
            git_blob_rawsize(blob.get())};
  }

  void restore_folder(const std::string& path, const git_tree* tree,
                      const std::function<bool(const std::string&)>& is_spared = {}) const {
    const std::string folder = top + path;
    const mode_t mode = stamp_of(folder.substr(0, folder.size() - 1)).mode;
    if (!S_ISDIR(mode) || (mode & S_IRWXU) != S_IRWXU) {
      remove_tree(folder.substr(0, folder.size() - 1));
      fs::create_directories(folder);
    }
    for (const std::string& name : names_in(folder)) {
      if (!git_tree_entry_byname(tree, name.c_str()) && !(is_spared && is_spared(name))) {
        remove_tree(folder + name);
      }
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); ++i) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree, i);
      const std::string inner = path + git_tree_entry_name(entry);
      if (is_folder(entry)) {
        restore_folder(inner + "/", subtree(entry).get());
      } else {
        restore_file(inner, entry);
      }
    }
  }

  void restore_file(const std::string& path, const git_tree_entry* entry) const {
    const std::string file = top + path;
    const git_filemode_t mode = git_tree_entry_filemode(entry);
    KnownFile& before = known[path];
    if (before.blob == raw(*git_tree_entry_id(entry)) && mode_of(before.stamp) == mode &&
        before.stamp == stamp_of(file)) {
      return;
    }
    const std::string bytes = bytes_of(entry);
    remove_tree(file);
    if (mode == GIT_FILEMODE_LINK) {
      fs::create_symlink(bytes, file);
    } else {
      File(file, O_WRONLY | O_CREAT | O_EXCL, mode == GIT_FILEMODE_BLOB ? 0666 : 0777)
          .write(bytes);
    }
    before = {raw(*git_tree_entry_id(entry)),
              settled_stamp(file, bytes.find('\0') < telling_bytes ? long_ago_seconds : 1)};
  }

  // Nothing if it has no file to take, unless it is the top.
  std::optional<git_oid> store_folder(const std::string& path, const git_tree* before) {
    const auto builder = make(git_treebuilder_free, git_treebuilder_new, repository, nullptr);
    // Reading a pipe of this name would never end.
    if (S_ISFIFO(stamp_of(top + path + ".gitignore").mode)) {
      throw Error(path + ".gitignore is not a file");
    }
    for (const std::string& name : names_in(top + path)) {
      const git_tree_entry* old = before ? git_tree_entry_byname(before, name.c_str()) : nullptr;
      const Stamp stamp = stamp_of(fmt::format("{}{}{}", top, path, name));
      const bool is_tree = S_ISDIR(stamp.mode);
      const std::string inner = fmt::format("{}{}{}", path, name, is_tree ? "/" : "");
      if (name == ".git" || !(is_tree || S_ISREG(stamp.mode) || S_ISLNK(stamp.mode)) ||
          !selection->takes(inner, old != nullptr)) {
        continue;
      }
      if (++taken > most_files) {
        throw Error(
            "there are over 250,000 files; list some in .gitignore, or keep them with the data");
      }
      // Git could store these, and would then refuse to check them out.
      if (inner.size() > longest_path ||
          (S_ISLNK(stamp.mode) && lower(name).starts_with(".gitmodules"))) {
        throw Error(fmt::format("git cannot check out {:.200}", inner));
      }
      if (const auto id =
              is_tree ? store_folder(inner, subtree(old).get()) : store_file(inner, stamp, old)) {
        check(git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &*id,
                                     is_tree ? GIT_FILEMODE_TREE : mode_of(stamp)));
      }
    }
    if (git_treebuilder_entrycount(builder.get()) == 0 && !path.empty()) {
      return std::nullopt;
    }
    git_oid id;
    check(git_treebuilder_write(&id, builder.get()));
    return id;
  }

  git_oid store_file(const std::string& path, const Stamp& stamp,
                     const git_tree_entry* old) const {
    git_oid id;
    if (const auto before = known.find(path);
        before != known.end() && before->second.stamp == stamp) {
      git_oid_fromraw(&id, reinterpret_cast<const unsigned char*>(before->second.blob.data()));
      return id;
    }
    if (stamp.size > largest_file) {
      throw Error(fmt::format("{} is over {} MiB; list it in .gitignore, or keep it with the data",
                              path, largest_file >> 20));
    }
    std::string bytes =
        S_ISLNK(stamp.mode) ? fs::read_symlink(top + path).native() : read_file(top + path);
    if (selection->clean) {
      bytes = selection->clean(std::move(bytes), bytes_of(old));
    }
    check(git_blob_create_from_buffer(&id, repository, bytes.data(), bytes.size()));
    return id;
  }

  git_repository* repository;
  std::string top;
  std::unordered_map<std::string, KnownFile>& known;
  const Selection* selection = nullptr;
  size_t taken = 0;
};

Checkout::Checkout(const fs::path& repository, fs::path folder)
    : repository_(repository), folder_(std::move(folder)) {
  fs::create_directories(folder_);
  check(git_repository_set_workdir(repository_.handle(), folder_.c_str(), 0));
}

void Checkout::reset(const std::string& commit,
                     const std::function<bool(const std::string&)>& is_spared) {
  Walk{repository_.handle(), folder_ / "", known_}.restore_folder(
      "", tree_of(repository_.handle(), commit).get(), is_spared);
}

void Checkout::lend_history(const std::string& branch, const std::string& commit) const {
  const fs::path own = folder_ / ".git";
  write_file(own / "HEAD", "ref: refs/heads/" + branch + "\n");
  write_file(own / "refs/heads" / branch, commit + "\n");
  write_file(own / "objects/info/alternates", repository_.objects_folder().native() + "\n");
  write_file(own / "config", "[user]\n\tname = Hame\n\temail = hame@localhost\n");
  fs::copy(repository_.git_folder() / "info", own / "info");
  const auto index = make(git_index_free, git_index_open, (own / "index").c_str());
  check(git_index_read_tree(index.get(), tree_of(repository_.handle(), commit).get()));
  check(git_index_write(index.get()));
}

std::string Checkout::commit(const std::string& parent, const std::string& message,
                             const Selection& selection) {
  git_repository* repository = repository_.handle();
  const auto before =
      parent.empty() ? Handle<git_tree>(nullptr, git_tree_free) : tree_of(repository, parent);
  // The rules that it remembers may be those of another attempt.
  check(git_attr_cache_flush(repository));
  git_oid tree;
  try {
    tree = *Walk{repository, folder_ / "", known_, &selection}.store_folder("", before.get());
  } catch (const std::runtime_error& error) {
    throw Uncommittable(error.what());
  }
  return repository_.commit(git_oid_tostr_s(&tree), {parent}, message);
}

}  // namespace hame::git
