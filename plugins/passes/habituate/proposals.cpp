// Chooses the origins that explain each argument, and the combinations of them that recur.
#include <ranges>

#include "uses.hpp"

namespace hame::habit {
namespace {

using Tasks = std::set<uint32_t>;
using Slot = std::pair<std::string, Route>;  // a tool, and the place of one of its arguments

struct Explanation {
  std::map<uint32_t, Binding> bindings;  // by the number of the origin
  std::vector<uint32_t> order;           // the best first
};

class Explainer {
 public:
  Explainer(const Course& course, const Uses& uses, const Slot& slot)
      : course_(course), uses_(uses), slot_(slot) {
    for (const RecordedRead& read : uses.reads) {
      if (const auto use = read.arguments.find(slot.second);
          read.tool == slot.first && use != read.arguments.end()) {
        all_.emplace_back(read.lesson, &use->second);
      }
    }
  }

  // Takes the origin that explains the most of what is left, for as long as tasks enough agree.
  Explanation explain() const {
    Explanation made;
    for (auto left = all_; !left.empty();) {
      std::map<uint32_t, std::pair<double, Tasks>> support;
      for (const auto& [lesson, use] : left) {
        for (const uint32_t origin : use->origins) {
          if (type_of(origin) != Origin::Type::constant || use->origins.size() == 1 ||
              is_usual(origin)) {
            support[origin].first += lesson->credit * preference(origin);
            support[origin].second.insert(lesson->task);
          }
        }
      }
      std::erase_if(support, [&](const auto& entry) {
        return entry.second.second.size() < course_.fewest_tasks;
      });
      if (support.empty()) {
        break;
      }
      const uint32_t best = std::ranges::max_element(support, {}, [](const auto& entry) {
                              return entry.second.first;
                            })->first;
      made.order.push_back(best);
      made.bindings[best] = {slot_.second, uses_.origins[best]};
      std::erase_if(left, [&](const auto& entry) { return has(*entry.second, best); });
    }
    settle_texts(made);
    return made;
  }

 private:
  Origin::Type type_of(uint32_t origin) const { return uses_.origins[origin].type; }

  static bool has(const Use& use, uint32_t origin) {
    return std::ranges::binary_search(use.origins, origin);
  }

  // Between equals: what cannot be misread, and what is known soonest.
  double preference(uint32_t origin) const {
    constexpr std::array by_type{1.03, 1.02, 1.0, 0.9, 0.9};
    return by_type.at(static_cast<size_t>(type_of(origin)));
  }

  // A value that was typed or returned is a constant only if nearly every call has it.
  bool is_usual(uint32_t origin) const {
    const auto [entry, is_new] = usual_.try_emplace(origin);
    if (is_new) {
      entry->second = 10 * std::ranges::count_if(
                               all_, [&](const auto& use) { return has(*use.second, origin); }) >=
                      9 * std::ssize(all_);
    }
    return entry->second;
  }

  bool calls(const Lesson& lesson, std::string_view tool) const {
    return std::ranges::any_of(lesson.start(), [&](const Line& line) {
      return line.call && course_.values[line.call->tool].text() == tool;
    });
  }

  // Once the agent had this result, it passed on hardly any typed value that the result lacked.
  bool vouches(uint32_t listing,
               const std::vector<std::pair<const Lesson*, const Use*>>& typed) const {
    const Origin& origin = uses_.origins[listing];
    size_t listed = 0;
    size_t unlisted = 0;
    for (const auto& [lesson, use] : typed) {
      if (use->succeeded.contains(origin.tool)) {
        ++(has(*use, listing) ? listed : unlisted);
      }
    }
    return origin.type == Origin::Type::result && origin.tool != slot_.first &&
           listed > 4 * unlisted;
  }

  void settle_texts(Explanation& made) const {
    for (auto& [number, binding] : made.bindings) {
      if (!binding.origin.is_text()) {
        continue;
      }
      std::vector<std::pair<const Lesson*, const Use*>> typed;
      std::ranges::copy_if(all_, std::back_inserter(typed), [&, own = number](const auto& entry) {
        return type_of(own) == Origin::Type::user_text && has(*entry.second, own);
      });
      bool is_at_hand = false;
      for (const uint32_t other : made.order) {
        if (const Origin& listing = uses_.origins[other]; vouches(other, typed)) {
          binding.vouchers.push_back(listing);
          is_at_hand |= 2 * std::ranges::count_if(typed,
                                                  [&](const auto& entry) {
                                                    return calls(*entry.first, listing.tool);
                                                  }) >=
                        std::ssize(typed);
        }
      }
      // Where the agent mostly fetches the list anyway, a typed value waits for it.
      if (!is_at_hand) {
        learn_finder(course_, uses_, slot_.first, slot_.second, binding.origin);
      }
    }
    std::erase_if(made.order, [&](uint32_t number) {
      const Origin& origin = made.bindings.at(number).origin;
      return origin.is_text() && !origin.finder.is_used();
    });
  }

  const Course& course_;
  const Uses& uses_;
  const Slot& slot_;
  std::vector<std::pair<const Lesson*, const Use*>> all_;
  mutable std::map<uint32_t, bool> usual_;
};

}  // namespace

void propose_habits(const Course& course, Habits& habits) {
  constexpr size_t most_habits = 200;
  const Uses uses(course, habits);
  std::map<Slot, Explanation> explanations;
  std::map<std::pair<std::string, std::map<Route, uint32_t>>, Tasks> combinations;
  std::map<std::string, std::pair<double, double>> tokens_and_calls;
  for (const RecordedRead& read : uses.reads) {
    std::map<Route, uint32_t> origins;
    for (const auto& [place, use] : read.arguments) {
      const Slot slot{read.tool, place};
      if (!explanations.contains(slot)) {
        explanations[slot] = Explainer(course, uses, slot).explain();
      }
      const auto& order = explanations[slot].order;
      if (const auto best = std::ranges::find_first_of(order, use.origins); best != order.end()) {
        origins[place] = *best;
      }
    }
    if (origins.size() == read.arguments.size()) {
      combinations[{read.tool, origins}].insert(read.lesson->task);
    }
    tokens_and_calls[read.tool].first += read.tokens;
    ++tokens_and_calls[read.tool].second;
  }
  std::vector<std::pair<size_t, Habit>> found;
  for (const auto& [combination, tasks] : combinations) {
    const auto& [tool, origins] = combination;
    if (tasks.size() >= course.fewest_tasks) {
      Habit& habit = found.emplace_back(tasks.size(), Habit{tool}).second;
      habit.result_tokens = tokens_and_calls[tool].first / tokens_and_calls[tool].second;
      for (const auto& [place, origin] : origins) {
        habit.bindings.push_back(explanations.at({tool, place}).bindings.at(origin));
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& entry) { return entry.first; });
  for (auto& [tasks, habit] : found | std::views::take(most_habits)) {
    habits.habits.push_back(std::move(habit));
  }
}

}  // namespace hame::habit
