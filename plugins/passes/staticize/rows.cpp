#include "rows.hpp"

#include <cmath>

#include <hame/behavior/interpreter.hpp>

#include "conditions.hpp"
#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

// A list in which every walk's value is the `field` of some row.
struct Table {
  Path list;
  Steps field;
  std::vector<Value> rows;     // each walk's list
  std::vector<size_t> chosen;  // and the first row in it that has the value
};

bool is_target(Value field, Value target, bool takes_many) {
  return takes_many ? std::ranges::contains(target.items(), field) : field && field == target;
}

std::optional<Table> table_at(const Path& place, const Targets& targets, bool takes_many) {
  const Steps steps = generalized(place.steps);
  const auto field = std::find_if(steps.rbegin(), steps.rend(), is_position).base();
  if (field == steps.begin()) {
    return std::nullopt;
  }
  Table table{{place.root, {steps.begin(), field}}, {field, steps.end()}};
  if (std::ranges::count_if(steps, is_position) == 1 &&
      table.list.steps.back().type == Step::Type::each) {
    table.list.steps.pop_back();
  }
  for (size_t i = 0; i < targets.walks.size(); ++i) {
    const Blackboard& board = targets.walks[i]->board;
    const auto rows = table.rows.emplace_back(resolve(table.list, board).decoded()).items();
    const auto found = std::ranges::find_if(rows, [&](Value row) {
      return is_target(follow(row, table.field, board), targets.values[i], takes_many);
    });
    if (found == rows.end() && (!takes_many || targets.values[i].size() > 0)) {
      return std::nullopt;
    }
    table.chosen.push_back(static_cast<size_t>(found - rows.begin()));
  }
  return table;
}

std::vector<Table> tables_of(const Draft& draft, const Targets& targets, bool takes_many = false) {
  const Value first = targets.values[targets.first()];
  const Value target = takes_many ? first.at(0) : first;
  std::vector<Table> tables;
  std::set<Path> tried;
  for (const Place& place : places_of(draft, *targets.walks[targets.first()],
                                      [&](Value value) { return value == target; })) {
    // Any short list of small numbers or flags is likely to have the value somewhere.
    const bool may_be_chance =
        !target.is_string() && is_plain(target) && last_name(draft, place.path) != targets.name;
    if (!may_be_chance && tried.insert({place.path.root, generalized(place.path.steps)}).second) {
      if (auto table = table_at(place.path, targets, takes_many)) {
        tables.push_back(*std::move(table));
      }
    }
  }
  return tables;
}

// Makes `select` part of the procedure if it gives every target.
std::optional<Expression> adopt(Draft& draft, const Targets& targets, const Select& select,
                                const Steps& field, Block& out) {
  Path path{select.store, field};
  if (select.take == Take::all) {
    path.steps.insert(path.steps.begin(), Step{Step::Type::each});
  }
  for (size_t i = 0; i < targets.walks.size(); ++i) {
    Blackboard& board = targets.walks[i]->board;
    if (!select_row(select, board) || !(resolve(path, board) == targets.values[i])) {
      return std::nullopt;
    }
  }
  out.push_back({select});
  draft.scope.push_back(select.store);
  return ref(path);
}

// A filter that is true of the chosen rows, and false of those that `take` would have had instead.
std::optional<Condition> filter_for(Draft& draft, const Targets& targets, const Table& table,
                                    Slot slot, Take take) {
  constexpr size_t most_rows = 20'000;
  std::deque<Walk> rows;
  Walks chosen;
  Walks passed_over;
  for (size_t i = 0; i < targets.walks.size() && rows.size() < most_rows; ++i) {
    for (size_t r = 0; r < table.rows[i].size(); ++r) {
      Walk& row =
          rows.emplace_back(targets.walks[i]->round(targets.walks[i]->at, targets.walks[i]->at));
      row.board.set(slot, table.rows[i].at(r));
      if (is_target(follow(table.rows[i].at(r), table.field, row.board), targets.values[i],
                    take == Take::all)) {
        if (take == Take::all || r == table.chosen[i]) {
          chosen.push_back(&row);
        }
      } else if ((take != Take::first || r < table.chosen[i]) &&
                 (take != Take::last || r > table.chosen[i])) {
        passed_over.push_back(&row);
      }
    }
  }
  draft.rows.push_back(slot);
  auto filter = separate(draft, chosen, passed_over, {.as_filter = true});
  draft.rows.pop_back();
  return filter;
}

std::optional<Expression> select_by_filter(Draft& draft, const Targets& targets,
                                           const Table& table, Slot slot, Take take, Block& out) {
  const auto filter = filter_for(draft, targets, table, slot, take);
  if (!filter) {
    return std::nullopt;
  }
  // A row of which the evidence says neither yes nor no is taken, and then handed off.
  const Expression doubtful = all_of({negated(filter->yes), negated(filter->no)});
  Block nodes;
  auto argument = adopt(draft, targets, {ref(table.list), slot, take, negated(filter->no)},
                        table.field, nodes);
  if (argument && !filter->is_total()) {
    const std::string reason = "no episode shows whether to use such a row";
    if (take == Take::all) {
      const Select check{ref(table.list), slot, Take::all, doubtful};
      const Expression none{Op::eq, {{Op::count, {ref(slot)}}, constant(draft.values.number(0))}};
      nodes.insert(nodes.begin(), {Node{check}, require(none, reason)});
    } else {
      nodes.push_back(require(filter->yes, reason));
    }
  }
  std::ranges::move(nodes, std::back_inserter(out));
  return argument;
}

// The cheapest, the latest and so on, perhaps among the rows that share a word with those chosen.
std::optional<Expression> select_by_order(Draft& draft, const Targets& targets, const Table& table,
                                          Slot slot, Block& out) {
  constexpr double needed_bits = 10;
  double bits = 0;
  std::set<ValueId> lists;
  for (const Value rows : table.rows) {
    bits += lists.insert(rows.identity()).second ? std::log2(rows.size()) : 0;
  }
  const auto fields = places_in({slot}, table.rows[0].at(table.chosen[0]),
                                [](Value value) { return !value.is_container(); });
  std::vector<std::optional<Expression>> filters{std::nullopt};
  for (const Place& field : fields) {
    if (field.is_addressable && !field.value.is_number() && is_plain(field.value)) {
      filters.emplace_back(Expression{Op::eq, {ref(field.path), constant(field.value)}});
    }
  }
  for (const auto& filter : filters) {
    for (const Place& field : fields) {
      const bool is_ordered =
          field.is_addressable && (field.value.is_number() || is_identifying(field.value));
      for (const Take take : {Take::min, Take::max}) {
        if (is_ordered && bits >= (filter ? 2 : 1) * needed_bits) {
          if (auto argument =
                  adopt(draft, targets, {ref(table.list), slot, take, filter, ref(field.path)},
                        table.field, out)) {
            return argument;
          }
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Expression> select_by_decision(Draft& draft, const Targets& targets, Block& out) {
  if (draft.decisions.empty()) {
    return std::nullopt;
  }
  for (const Table& table : tables_of(draft, targets)) {
    const Slot slot = draft.add_slot(row_name(draft, table.list));
    for (const Slot decision : draft.decisions) {
      if (auto argument =
              adopt(draft, targets, {ref(table.list), slot, Take::index, {}, ref(decision)},
                    table.field, out)) {
        return argument;
      }
    }
  }
  return std::nullopt;
}

std::optional<Expression> select_by_rule(Draft& draft, const Targets& targets, Block& out) {
  const bool takes_many = std::ranges::all_of(targets.values, &Value::is_array);
  for (const Table& table : tables_of(draft, targets, takes_many)) {
    const Slot slot = draft.add_slot(row_name(draft, table.list) + (takes_many ? "s" : ""));
    for (const Take take :
         takes_many ? std::vector{Take::all} : std::vector{Take::only, Take::first, Take::last}) {
      if (auto argument = select_by_filter(draft, targets, table, slot, take, out)) {
        return argument;
      }
    }
    if (auto argument =
            takes_many ? std::nullopt : select_by_order(draft, targets, table, slot, out)) {
      return argument;
    }
  }
  return std::nullopt;
}

std::optional<Expression> select_by_model(Draft& draft, const Targets& targets,
                                          const std::string& tool, Block& out) {
  const std::vector<Table> tables = tables_of(draft, targets);
  if (tables.empty()) {
    return std::nullopt;
  }
  // Whole records give the model more to go on than bare ids do.
  const Table& table = *std::ranges::max_element(
      tables, {}, [](const Table& each) { return each.rows[0].at(0).size(); });
  const Values make = draft.values;
  const Slot index = draft.add_slot("selected_index");
  for (size_t i = 0; i < targets.walks.size(); ++i) {
    targets.walks[i]->board.set(index, make.number(table.chosen[i]));
  }
  out.push_back(draft.ask(index, make.parse(R"({"type":"integer","minimum":0})"),
                          {Purpose::Type::row, tool, targets.name, ref(table.list), table.field}));
  return adopt(
      draft, targets,
      {ref(table.list), draft.add_slot(row_name(draft, table.list)), Take::index, {}, ref(index)},
      table.field, out);
}

}  // namespace hame::staticize
