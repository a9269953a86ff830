// libgit2's objects and errors, as C++ has them.
#pragma once

#include <memory>

#include <fmt/format.h>
#include <git2.h>

#include <hame/error.hpp>

namespace hame::git {

// In a commit, with its folders.
inline constexpr size_t most_files = 250'000;

inline int check(int code) {
  if (code < 0) {
    const git_error* error = git_error_last();
    throw Error(fmt::format("git: {}", error ? error->message : "it failed"));
  }
  return code;
}

template <class Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

// Calls a function that hands out a new object through its first argument.
template <class Object, class... Parameters, class... Arguments>
Handle<Object> make(void (*release)(Object*), int (*function)(Object**, Parameters...),
                    Arguments... arguments) {
  Object* object = nullptr;
  check(function(&object, arguments...));
  return {object, release};
}

inline git_oid parse_id(const std::string& hex) {
  git_oid id;
  check(git_oid_fromstr(&id, hex.c_str()));
  return id;
}

inline Handle<git_commit> find_commit(git_repository* repository, const std::string& hex) {
  const git_oid id = parse_id(hex);
  return make(git_commit_free, git_commit_lookup, repository, &id);
}

inline Handle<git_tree> tree_of(git_repository* repository, const std::string& commit) {
  return make(git_tree_free, git_commit_tree, find_commit(repository, commit).get());
}

}  // namespace hame::git
