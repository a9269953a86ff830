// Several values for each row, such as a list's items or a text's words, and tests for one of
// them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "features.hpp"

namespace hame::staticize {

// No condition looks into a longer one.
inline constexpr size_t longest_set = 256;

// They are not put into the table, which would keep them for good.
struct Sets {
  Expression source;
  double cost;
  std::vector<Value> members;
  std::vector<std::pair<size_t, size_t>> bounds;  // of each row's members

  std::span<const Value> operator[](size_t row) const {
    return {members.data() + bounds[row].first, members.data() + bounds[row].second};
  }
};

// `list(cell, members)` runs once for each distinct cell: rows of one loop share their lists, and
// many results recur.
template <class List>
Sets sets_of(const Expression& source, std::span<const Value> cells, double cost, List list) {
  Sets sets{source, cost};
  sets.bounds.reserve(cells.size());
  boost::unordered_flat_map<ValueId, size_t> first_rows(cells.size());
  for (const Value cell : cells) {
    const auto [first, is_new] = first_rows.try_emplace(cell.id(), sets.bounds.size());
    const size_t start = sets.members.size();
    if (is_new) {
      list(cell, sets.members);
    }
    sets.bounds.push_back(is_new ? std::pair(start, sets.members.size())
                                 : sets.bounds[first->second]);
  }
  return sets;
}

// A test for each of the `most` commonest values that are in several of the sets.
std::vector<Test> test_members(const Sets& sets, const Walks& rows, size_t most);

}  // namespace hame::staticize
