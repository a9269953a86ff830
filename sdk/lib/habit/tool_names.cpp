#include <algorithm>
#include <array>

#include <hame/base/text.hpp>
#include <hame/habit/tool_names.hpp>

namespace hame::habit {

bool is_named_like_a_read(std::string_view tool) {
  constexpr std::array reading{"get",   "find",      "list",     "search",   "lookup",
                               "look",  "fetch",     "read",     "query",    "show",
                               "view",  "check",     "describe", "retrieve", "can",
                               "count", "calculate", "glob",     "grep"};
  constexpr std::array changing{"create", "add",    "set",  "update", "modify", "delete",
                                "remove", "cancel", "send", "write",  "edit",   "mark",
                                "clear",  "and",    "or",   "in",     "out"};
  std::string spaced;
  for (const char c : tool.substr(tool.find_last_of("./") + 1)) {
    spaced.append(is_upper(c) && !spaced.empty() && is_lower(spaced.back()) ? " " : "") += c;
  }
  std::vector<std::string> words = words_of(spaced.substr(spaced.rfind("__") + 1));
  return !words.empty() && contains(reading, words.front()) &&
         std::ranges::find_first_of(words, changing) == words.end();
}

}  // namespace hame::habit
