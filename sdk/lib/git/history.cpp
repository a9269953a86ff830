#include <sys/stat.h>

#include <hame/base/text.hpp>
#include <hame/git/handles.hpp>
#include <hame/git/history.hpp>

namespace hame::git {
namespace {

// A small pack can spell a huge tree, so this comes before anything that holds all its paths.
void expect_modest(git_repository* repository, const git_tree* tree) {
  size_t room = most_files;
  const auto count = [](const char*, const git_tree_entry*, void* left) {
    return (*static_cast<size_t*>(left))-- == 0 ? GIT_EUSER : 0;
  };
  if (git_tree_walk(tree, GIT_TREEWALK_PRE, count, &room) == GIT_EUSER) {
    throw Error(fmt::format("a commit in {} has over 250,000 files; remove some with git",
                            git_repository_path(repository)));
  }
}

}  // namespace

std::string tip_of(const Repository& repository, const std::string& reference) {
  git_oid id;
  const int code = git_reference_name_to_id(&id, repository.handle(), reference.c_str());
  return code == GIT_ENOTFOUND || check(code) != 0 ? "" : git_oid_tostr_s(&id);
}

void set_tip(const Repository& repository, const std::string& reference,
             const std::string& commit) {
  const git_oid id = parse_id(commit);
  make(git_reference_free, git_reference_create, repository.handle(), reference.c_str(), &id, 1,
       "hame");
}

Files files_of(const Repository& repository, const std::string& commit,
               const std::function<bool(const std::string& path)>& is_wanted) {
  Files files;
  if (commit.empty()) {
    return files;
  }
  size_t room = size_t{256} << 20;
  const auto objects = make(git_odb_free, git_repository_odb, repository.handle());
  const auto index = make(git_index_free, git_index_new);
  const auto tree = tree_of(repository.handle(), commit);
  expect_modest(repository.handle(), tree.get());
  check(git_index_read_tree(index.get(), tree.get()));
  for (size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
    const git_index_entry* entry = git_index_get_byindex(index.get(), i);
    if (S_ISREG(entry->mode) && is_wanted(entry->path)) {
      size_t size = 0;
      git_object_t type = GIT_OBJECT_INVALID;
      check(git_odb_read_header(&size, &type, objects.get(), &entry->id));
      if (size > room) {
        throw Error(
            fmt::format("with {}, the files to read in {} are over 256 MiB; remove some with git",
                        printable(entry->path), git_repository_path(repository.handle())));
      }
      room -= size;
      const auto blob = make(git_blob_free, git_blob_lookup, repository.handle(), &entry->id);
      files[entry->path].assign(static_cast<const char*>(git_blob_rawcontent(blob.get())),
                                git_blob_rawsize(blob.get()));
    }
  }
  return files;
}

std::string commit_files(const Repository& repository, const std::string& parent,
                         const Files& files, const std::string& message) {
  std::vector<git_tree_update> updates;
  for (const auto& [path, bytes] : files) {
    git_oid id;
    check(git_blob_create_from_buffer(&id, repository.handle(), bytes.data(), bytes.size()));
    updates.push_back({GIT_TREE_UPDATE_UPSERT, id, GIT_FILEMODE_BLOB, path.c_str()});
  }
  const auto before = parent.empty() ? Handle<git_tree>(nullptr, git_tree_free)
                                     : tree_of(repository.handle(), parent);
  git_oid tree;
  check(git_tree_create_updated(&tree, repository.handle(), before.get(), updates.size(),
                                updates.data()));
  return repository.commit(git_oid_tostr_s(&tree), {parent}, message);
}

std::string merge(const Repository& repository, const std::string& ours,
                  const std::string& theirs) {
  const auto has = [&](const std::string& commit, const std::string& ancestor) {
    if (ancestor.empty() || commit.empty() || commit == ancestor) {
      return ancestor.empty() || commit == ancestor;
    }
    const git_oid one = parse_id(commit);
    const git_oid other = parse_id(ancestor);
    return check(git_graph_descendant_of(repository.handle(), &one, &other)) == 1;
  };
  if (has(ours, theirs) || has(theirs, ours)) {
    return has(ours, theirs) ? ours : theirs;
  }
  const auto index = make(git_index_free, git_merge_commits, repository.handle(),
                          find_commit(repository.handle(), ours).get(),
                          find_commit(repository.handle(), theirs).get(), nullptr);
  for (size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
    if (const git_index_entry* entry = git_index_get_byindex(index.get(), i);
        git_index_entry_is_conflict(entry) != 0) {
      throw Error(fmt::format("both sides changed {}", entry->path));
    }
  }
  git_oid tree;
  check(git_index_write_tree_to(&tree, index.get(), repository.handle()));
  return repository.commit(git_oid_tostr_s(&tree), {ours, theirs}, "Merge\n");
}

}  // namespace hame::git
