#include "pairs.hpp"

#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

// In bits, as for the other features.
constexpr double same_id_cost = -1;
constexpr double same_value_cost = 2;
constexpr double unrelated_pair_cost = 7;
constexpr double in_list_cost = 5;

// Ids do not meet by chance, so finding the one that was sought is the likeliest test of all.
// Dates and small values do meet, so for fields with unlike names it is the least likely.
double pair_cost(const Draft& draft, const Expression& a, const Expression& b, Value sample) {
  const auto name_of = [&](const Expression& source) {
    return last_name(draft, source.op == Op::ref ? source.path : source.operands[0].path);
  };
  const bool is_sought = draft.is_input(a.path.root) || draft.is_input(b.path.root);
  if (!is_sought && !are_akin(name_of(a), name_of(b))) {
    return unrelated_pair_cost;
  }
  return sample.is_string() && is_identifying(sample) ? same_id_cost - (is_sought ? 1 : 0)
                                                      : same_value_cost;
}

// Looks at a spread of rows first, since nearly every pair is never related.
template <class Other, class Related>
void add_pair(const Draft& draft, Op op, const Column& a, const Other& b, Related are_related,
              std::vector<Test>& tests) {
  const size_t rows = a.cells.size();
  const size_t probes = std::min<size_t>(24, rows);
  for (size_t probe = 0; probe < probes; ++probe) {
    const size_t row = probe * rows / probes;
    const Value sample = a.cells[row];
    if ((sample.is_string() || sample.is_number()) && are_related(sample, b[row])) {
      const double chance =
          pair_cost(draft, a.source, b.source, sample) + (op == Op::in ? in_list_cost : 0);
      if (chance < unrelated_pair_cost || !is_plain(sample)) {
        const auto is_true = [&](size_t each) { return are_related(a[each], b[each]); };
        tests.push_back(
            {{op, {a.source, b.source}}, truth_of(rows, is_true), a.cost + b.cost + chance});
      }
      return;
    }
  }
}

}  // namespace

std::vector<Test> compare_pairs(const Draft& draft, const Comparables& all) {
  const auto are_equal = [null = draft.values.null()](Value a, Value b) {
    return (a ? a : null) == (b ? b : null);
  };
  const auto is_in = [](Value part, std::span<const Value> whole) {
    return whole.size() <= longest_set && std::ranges::contains(whole, part);
  };
  std::vector<Test> tests;
  for (size_t passed = 0; const Column& scalar : all.scalars) {
    for (const Column& other : std::span(all.scalars).subspan(++passed)) {
      add_pair(draft, Op::eq, scalar, other, are_equal, tests);
    }
    const bool is_id =
        is_identifying(scalar.cells[0]) && std::ranges::all_of(scalar.cells, &Value::is_string);
    for (const Sets& set : all.sets) {
      if (is_id && scalar.source.path.root != set.source.path.root) {
        add_pair(draft, Op::in, scalar, set, is_in, tests);
      }
    }
  }
  return tests;
}

}  // namespace hame::staticize
