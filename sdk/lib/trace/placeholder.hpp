// What stands in the store where a secret was: the same text for the same secret.
#pragma once

#include <string_view>

namespace hame {

inline constexpr std::string_view placeholder_prefix = "<secret:";

inline bool holds_placeholder(std::string_view text) {
  return text.contains(placeholder_prefix);
}

}  // namespace hame
