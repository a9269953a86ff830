#include <hame/harness/reference.hpp>

#include "fuzz.hpp"

void hame::fuzzing::fuzz(std::string_view input) {
  const auto reference = parse_git_reference(input);
  if (!reference) {
    return;
  }
  require(!reference->url.starts_with('-') && !reference->revision.starts_with('-'),
          "git takes no part for an option");
  require(!("/" + reference->folder + "/").contains("/../") && !reference->folder.starts_with('/'),
          "the folder is in the repository");
  const auto again = parse_git_reference(reference->text());
  require(again && again->text() == reference->text(), "the one spelling is its own");
}
