#include <array>

#include <fmt/format.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/harness/reference.hpp>

namespace hame {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_shorthand(std::string_view text) {
  const std::string_view repository = text.substr(0, text.find_first_of("@#"));
  const auto is_allowed = [](char c) {
    return is_word_character(c) || c == '-' || c == '_' || c == '.' || c == '/';
  };
  return repository != text && std::ranges::count(repository, '/') == 1 &&
         split(repository, "/").size() == 2 && !repository.starts_with('.') &&
         std::ranges::all_of(repository, is_allowed);
}

// Where the path starts in a URL, or in user@host:path; npos if it is neither.
size_t path_start(std::string_view address) {
  if (const size_t scheme = address.find("://"); scheme != npos) {
    return address.find('/', scheme + 3);
  }
  const size_t colon = address.find(':');
  return address.find('@') < colon && colon < address.find('/') ? colon : npos;
}

}  // namespace

std::string GitReference::text() const {
  std::string address = url;
  const size_t scheme = url.find("://");
  if (const size_t at = url.rfind('@', path_start(url));
      url.starts_with("http") && scheme != npos && at != npos) {
    address.erase(scheme + 3, at - scheme - 2);
  }
  return fmt::format("{}{}{}{}{}{}", scheme == npos ? "" : "git+", address,
                     revision.empty() ? "" : "@", revision, folder.empty() ? "" : "#", folder);
}

std::optional<GitReference> parse_git_reference(std::string_view text) {
  const bool is_url = text.starts_with("git+") && text.find("://") != npos;
  const std::string whole = is_shorthand(text) ? "https://github.com/" + std::string(text)
                                               : std::string(text.substr(is_url ? 4 : 0));
  if (!is_url && !is_shorthand(text) && (text.find("://") != npos || path_start(text) == npos)) {
    return std::nullopt;
  }
  const size_t hash = whole.find('#');
  const std::string address = whole.substr(0, hash);
  const size_t at = address.find('@', path_start(address));
  GitReference reference{address.substr(0, at), at == npos ? "" : address.substr(at + 1)};
  reference.url.erase(reference.url.find_last_not_of('/') + 1);
  if (hash != npos) {
    reference.folder = trim(fs::path(whole.substr(hash + 1)).lexically_normal().native(), "/");
  }
  reference.folder = reference.folder == "." ? "" : reference.folder;

  const auto refuse = [&](std::string_view problem) {
    throw UsageError(fmt::format("the harness reference {} {}", reference.text(), problem));
  };
  const std::string scheme = address.substr(0, address.find("://"));
  if (address.starts_with('-') || path_start(reference.url) == npos ||
      (is_url && !contains(std::array{"https", "http", "ssh", "git", "file"}, scheme))) {
    refuse("names no repository; write git+https://HOST/OWNER/REPO@REVISION#FOLDER");
  }
  if (at != npos && (reference.revision.find_first_of("-+") == 0 || reference.revision.empty() ||
                     reference.revision.find_first_of(" \t\n:*^~?[\\") != npos)) {
    refuse("needs a branch, a tag or a commit after its @");
  }
  if ((reference.folder + "/").starts_with("../")) {
    refuse("has a folder that leaves the repository");
  }
  reference.revision = reference.revision == "HEAD" ? "" : reference.revision;
  return reference;
}

}  // namespace hame
