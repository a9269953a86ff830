#include <hame/base/examples.hpp>
#include <hame/base/text.hpp>

namespace hame {
namespace {

constexpr const char* all =
#include "examples.md.inc"
    ;

}  // namespace

std::string examples_of(const std::string& verb) {
  constexpr size_t most = 4;
  std::string text;
  size_t count = 0;
  for (const std::string_view line : lines_of(all)) {
    if ((line == verb || line.starts_with(verb + " ")) && ++count <= most) {
      text.append("  ").append(line).append("\n");
    }
  }
  return text.empty() ? "" : "Examples:\n" + text;
}

}  // namespace hame
