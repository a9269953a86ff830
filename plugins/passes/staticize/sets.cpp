#include "sets.hpp"

#include "particulars.hpp"

namespace hame::staticize {

std::vector<Test> test_members(const Sets& sets, const Walks& rows, size_t most) {
  constexpr size_t never_tested = SIZE_MAX;
  constexpr double member_cost = 1.5;  // in bits, as for the other features
  struct Tally {
    Value member;
    std::vector<size_t> rows;  // one for each time that it was met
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
        tallies.push_back({member});
      }
      if (place->second != never_tested) {
        tallies[place->second].rows.push_back(row);
      }
    }
  }
  std::ranges::stable_sort(tallies, std::greater(),
                           [](const Tally& tally) { return tally.rows.size(); });
  std::vector<Test> tests;
  for (const Tally& tally : tallies | std::views::take(most)) {
    std::vector<bool> truth(rows.size());
    for (const size_t row : tally.rows) {
      truth[row] = true;
    }
    const auto is_held = [&](size_t row) -> bool { return truth[row]; };
    if (tally.rows.size() > 1 && may_test_for(tally.member, rows, is_held)) {
      tests.push_back({{Op::in, {constant(tally.member), sets.source}},
                       std::move(truth),
                       sets.cost + member_cost});
    }
  }
  return tests;
}

}  // namespace hame::staticize
