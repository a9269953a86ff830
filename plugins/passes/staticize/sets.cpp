#include "sets.hpp"

#include "particulars.hpp"

namespace hame::staticize {

std::vector<Test> test_members(const Sets& sets, const Walks& rows, size_t most) {
  constexpr size_t never_tested = SIZE_MAX;
  constexpr double member_cost = 1.5;  // in bits, as for the other features
  struct Tally {
    Value member;
    std::vector<bool> truth;
    size_t count = 0;
  };
  std::vector<Tally> tallies;
  boost::unordered_flat_map<ValueId, size_t> places;
  for (size_t row = 0; row < rows.size() && sets[row].size() <= longest_set; ++row) {
    for (const Value member : sets[row]) {
      if (!member.is_boolean() && !member.is_string()) {
        continue;
      }
      const auto [place, is_new] = places.try_emplace(member.id(), never_tested);
      if (is_new && (member.is_boolean() || !is_identifying(member))) {
        place->second = tallies.size();
        tallies.push_back({member, std::vector<bool>(rows.size())});
      }
      if (place->second != never_tested) {
        tallies[place->second].truth[row] = true;
        ++tallies[place->second].count;
      }
    }
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::count);
  std::vector<Test> tests;
  for (Tally& tally : tallies | std::views::take(most)) {
    const auto is_held = [&](size_t row) -> bool { return tally.truth[row]; };
    if (tally.count > 1 && may_test_for(tally.member, rows, is_held)) {
      tests.push_back({{Op::in, {constant(tally.member), sets.source}},
                       std::move(tally.truth),
                       sets.cost + member_cost});
    }
  }
  return tests;
}

}  // namespace hame::staticize
