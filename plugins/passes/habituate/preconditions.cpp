// What the agent had always done before a read, and what it had never done. These are kept even
// where the chances alone would say to go ahead, since no episode shows what breaking them costs.
#include "lessons.hpp"

namespace hame::habit {
namespace {

using Tools = std::set<std::string_view>;

// One episode's first use of a tool, and its last.
struct Occasion {
  Tools before_first;
  Tools before_last;
  Tools ever;
  std::string_view opener;  // the first tool that succeeded, if that was before
};

// Models slip, and so a few episodes do not undo a rule.
bool is_nearly_all(size_t count, size_t total) {
  return 100 * count >= 95 * total;
}

std::map<std::string_view, std::vector<Occasion>> gather_occasions(const Course& course,
                                                                   const Habits& habits) {
  std::map<std::string_view, std::vector<Occasion>> all;
  for (const Lesson& lesson : course.lessons) {
    Conversation talk(habits, course.values);
    std::map<std::string_view, Occasion> occasions;
    Tools succeeded;
    std::string_view opener;
    for (const Line& line : lesson.start()) {
      if (const Call* call = line.call) {
        const std::string_view tool = course.values[call->tool].text();
        occasions.try_emplace(tool, succeeded, Tools(), Tools(), opener)
            .first->second.before_last = succeeded;
        talk.add_call(tool, course.values[call->arguments], course.values[call->result],
                      call->error != 0);
        if (talk.has_succeeded(tool)) {
          succeeded.insert(tool);
          opener = opener.empty() ? tool : opener;
        }
      }
    }
    for (auto& [tool, occasion] : occasions) {
      occasion.ever = succeeded;
      all[tool].push_back(std::move(occasion));
    }
  }
  return all;
}

template <class Member>
std::map<std::string_view, size_t> count_tools(const std::vector<Occasion>& occasions,
                                               Member member) {
  std::map<std::string_view, size_t> counts;
  for (const Occasion& occasion : occasions) {
    for (const std::string_view tool : occasion.*member) {
      ++counts[tool];
    }
  }
  return counts;
}

// The ways in which those episodes begin, such as the ways of identifying a user; or none.
std::vector<std::string> ways_in(std::vector<Occasion> left) {
  const size_t total = left.size();
  Tools openers;
  for (const Occasion& occasion : left) {
    openers.insert(occasion.opener);
  }
  std::vector<std::string> ways;
  for (;;) {
    auto counts = count_tools(left, &Occasion::before_first);
    std::erase_if(counts, [&](const auto& entry) {
      return !openers.contains(entry.first) || entry.second < 2;
    });
    if (counts.empty()) {
      return is_nearly_all(total - left.size(), total) ? ways : std::vector<std::string>();
    }
    const std::string_view way = std::ranges::max_element(counts, {}, [](const auto& entry) {
                                   return entry.second;
                                 })->first;
    ways.emplace_back(way);
    std::erase_if(left,
                  [&](const Occasion& occasion) { return occasion.before_first.contains(way); });
  }
}

}  // namespace

void add_preconditions(const Course& course, Habits& habits) {
  auto all = gather_occasions(course, habits);
  for (Habit& habit : habits.habits) {
    const std::vector<Occasion>& occasions = all[habit.tool];
    for (const auto& [tool, count] : count_tools(occasions, &Occasion::before_first)) {
      if (count == occasions.size()) {
        habit.after.push_back({std::string(tool)});
      }
    }
    if (const auto ways = ways_in(occasions);
        !ways.empty() && !std::ranges::contains(habit.after, ways)) {
      habit.after.push_back(ways);
    }
    // So that a second identity, typed once the first is known, is left to the agent.
    const auto is_typed = [](const Binding& binding) {
      return binding.origin.type == Origin::Type::user_text;
    };
    auto before = count_tools(occasions, &Occasion::before_last);
    for (const auto& [tool, count] : count_tools(occasions, &Occasion::ever)) {
      if (std::ranges::any_of(habit.bindings, is_typed) && 2 * count >= occasions.size() &&
          is_nearly_all(count - before[tool], count)) {
        habit.not_after.emplace_back(tool);
      }
    }
  }
}

}  // namespace hame::habit
