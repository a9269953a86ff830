#include <algorithm>
#include <array>

#include <hame/habit/signs.hpp>

namespace hame::habit {

uint64_t hash_of(Parts parts) {
  std::array<char, 128> joined;
  size_t size = 0;
  uint64_t earlier = 0;
  const auto hash = [&] {
    return 31 * earlier + std::hash<std::string_view>()({joined.data(), size});
  };
  for (std::string_view part : parts) {
    while (part.size() > joined.size() - size) {
      part.remove_prefix(part.copy(joined.data() + size, joined.size() - size));
      size = joined.size();
      earlier = hash();
      size = 0;
    }
    size += part.copy(joined.data() + size, part.size());
  }
  return hash();
}

void Signs::add(Parts name, double value) {
  constexpr double largest = 1e30;
  Entry entry{hash_of(name), static_cast<float>(std::clamp(value, -largest, largest)), 0};
  if (lexicon_) {
    const auto [known, is_new] = lexicon_->numbers.try_emplace(entry.key, lexicon_->names.size());
    if (is_new) {
      std::string& text = lexicon_->names.emplace_back();
      std::ranges::for_each(name, [&](std::string_view part) { text += part; });
    }
    entry.number = known->second;
  }
  entries_.push_back(entry);
}

float Signs::value_of(uint64_t key) const {
  float greatest = -INFINITY;
  for (const Entry& entry : entries_) {
    greatest = entry.key == key ? std::max(greatest, entry.value) : greatest;
  }
  return greatest;
}

void Scorecard::sort() {
  std::ranges::stable_sort(weights, {}, [](const Weight& each) { return each.test.key; });
}

float Scorecard::score(const Signs& signs) const {
  std::vector<bool> is_counted(weights.size());
  float sum = 0;
  for (const Signs::Entry& entry : signs.entries()) {
    for (auto each = std::ranges::lower_bound(weights, entry.key, {},
                                              [](const Weight& one) { return one.test.key; });
         each != weights.end() && each->test.key == entry.key; ++each) {
      if (auto counted = is_counted[static_cast<size_t>(each - weights.begin())];
          !counted && entry.value >= each->test.least) {
        counted = true;
        sum += each->weight;
      }
    }
  }
  return sum;
}

const Rule* find_rule(const std::vector<Rule>& rules, const Signs& own, const Signs& shared) {
  const auto passes = [&](const Test& test) {
    return (own.value_of(test.key) >= test.least || shared.value_of(test.key) >= test.least) ==
           test.holds;
  };
  const auto found = std::ranges::find_if(
      rules, [&](const Rule& rule) { return std::ranges::all_of(rule.tests, passes); });
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace hame::habit
