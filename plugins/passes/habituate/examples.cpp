#include "examples.hpp"

#include <algorithm>
#include <random>

namespace hame::habit {

Marks marks_of(const Signs& signs) {
  Marks marks;
  marks.reserve(signs.entries().size());
  for (const Signs::Entry& entry : signs.entries()) {
    marks.emplace_back(entry.number, entry.value);
  }
  std::ranges::sort(marks, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second > b.second;
  });
  marks.erase(std::ranges::unique(marks, {}, &Marks::value_type::first).begin(), marks.end());
  marks.shrink_to_fit();
  return marks;
}

Examples pointers_to(const std::vector<Example>& examples) {
  Examples pointers;
  std::ranges::transform(examples, std::back_inserter(pointers),
                         [](const Example& each) { return &each; });
  return pointers;
}

bool Cut::passes(const Example& example) const {
  const auto has = [&](const Marks& marks) {
    const auto found = std::ranges::lower_bound(marks, sign, {}, &Marks::value_type::first);
    return found != marks.end() && found->first == sign && found->second >= least;
  };
  return (has(example.own) || (example.shared && has(*example.shared))) == holds;
}

std::vector<Drawn> draw(const Examples& examples) {
  constexpr double most_of_each = 1500;
  constexpr double damping = 0.8;
  std::unordered_map<uint32_t, double> moments;
  for (const Example* example : examples) {
    ++moments[example->subject];
  }
  const auto rights = static_cast<double>(std::ranges::count_if(examples, &Example::is_right));
  std::minstd_rand random(1);
  std::vector<Drawn> drawn;
  for (const Example* example : examples) {
    const double alike =
        example->is_right ? rights : static_cast<double>(examples.size()) - rights;
    const double share = std::min(most_of_each / alike, 1.0);
    if (static_cast<double>(random() % 10'000) < 10'000 * share) {
      drawn.push_back({example, static_cast<float>(example->credit / share /
                                                   std::pow(moments[example->subject], damping))});
    }
  }
  return drawn;
}

Evidence weigh(const Examples& made) {
  std::set<uint32_t> subjects;
  std::set<uint32_t> tasks;
  Evidence evidence;
  double right = 0;
  double all = 0;
  for (const Example* example : made) {
    if (subjects.insert(example->subject).second) {
      all += example->credit;
      if (example->is_right) {
        right += example->credit;
        tasks.insert(example->task);
        ++evidence.right;
      }
    }
  }
  evidence.tried = subjects.size();
  evidence.tasks = tasks.size();
  // As if one more task had shown it wrong, so that little evidence gives little chance.
  evidence.chance = std::round(1000 * right / (all + 1)) / 1000;
  return evidence;
}

SignKind kind_of(const std::string& name) {
  const auto has = [&](const char* part) { return name.contains(part); };
  if (name.ends_with('"') && !has(" is \"")) {
    return SignKind::word;
  }
  return !name.ends_with(" mentioned") && (has("'s ") || has(" gave ") || has(" own "))
             ? SignKind::field
             : SignKind::course;
}

}  // namespace hame::habit
