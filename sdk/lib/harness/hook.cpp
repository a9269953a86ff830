#include <regex>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/harness/hook.hpp>

namespace hame {

const HookEvent* find_hook_event(std::string_view name) {
  const auto* found = std::ranges::find(hook_events, name, &HookEvent::name);
  return found == hook_events.end() ? nullptr : found;
}

bool matches(const std::string& matcher, const std::string& subject) {
  constexpr size_t longest_pattern = 2000;  // std::regex recurses
  const auto is_plain = [](char c) {
    return is_word_character(c) || std::string_view("_-|, ").contains(c);
  };
  if (matcher.empty() || matcher == "*") {
    return true;
  }
  if (std::ranges::all_of(matcher, is_plain)) {
    const auto names = split(matcher, "|, ");
    return contains(names, subject) || (subject == "Agent" && contains(names, "Task"));
  }
  if (matcher.size() > longest_pattern) {
    throw Error("it is over 2,000 characters");
  }
  try {
    // libstdc++'s flag for matching that never backtracks.
    const std::regex pattern(matcher, std::regex::ECMAScript | std::regex_constants::__polynomial);
    return std::regex_search(subject.substr(0, longest_pattern), pattern);
  } catch (const std::regex_error& error) {
    throw Error(error.what());
  }
}

}  // namespace hame
