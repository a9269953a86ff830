// The ways to name a harness in a git repository.
#pragma once

#include <optional>
#include <string>

namespace hame {

struct GitReference {
  std::string url;       // as git takes it; it may hold a password
  std::string revision;  // "" for the default branch
  std::string folder;    // "" for the top

  // One spelling for all the ways to write it, without any password.
  std::string text() const;
};

// Nothing if the text is not in one of the git forms. Throws if it is, and is malformed.
std::optional<GitReference> parse_git_reference(std::string_view text);

}  // namespace hame
