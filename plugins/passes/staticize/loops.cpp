// Loops over a list: over all its rows, those that pass a filter, or those up to the one sought.
#include <utility>

#include "joins.hpp"
#include "learner.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

enum class Rows : uint8_t { all, up_to_last_visited, visited };

// A walk for each row. One that the episode passed over has no calls.
template <class Unrolled>
void unroll(const Walks& walks, const ListLoop& loop, Slot item, Rows which, Unrolled& unrolled) {
  for (size_t i = 0; i < walks.size(); ++i) {
    Walks& own = unrolled.by_walk.emplace_back();
    const Rounds& visits = loop.rounds[i];
    const size_t rows =
        which == Rows::all || visits.empty() ? loop.rows[i].size() : visits.back().row + 1;
    auto visit = visits.begin();
    uint32_t at = walks[i]->at;
    for (size_t row = 0; row < rows; ++row) {
      const bool is_visited = visit != visits.end() && visit->row == row;
      if (is_visited || which != Rows::visited) {
        const uint32_t end = is_visited ? (visit++)->end : at;
        own.push_back(&unrolled.rounds.emplace_back(walks[i]->round(std::exchange(at, end), end)));
        own.back()->board.set(item, loop.rows[i].at(row));
      }
    }
  }
}

// A list of one value over and over, such as "ok", is not worth gathering.
bool varies(const std::deque<Walk>& rounds, Slot slot) {
  Value first;
  return std::ranges::any_of(rounds, [&](const Walk& round) {
    first = first ? first : round.board[slot];
    return round.board[slot] && !(round.board[slot] == first);
  });
}

// False if the other walks call the same tools, so that an arm for these would end at once.
bool has_own_calls(const Draft& draft, const Walks& walks, const Condition& condition) {
  const Walks arm =
      those(walks, [&](const Walk& walk) { return holds(condition.yes, walk.board); });
  const Walks others =
      those(walks, [&](const Walk& walk) { return holds(condition.no, walk.board); });
  return !std::ranges::equal(join_points(draft, arm, others, 0), arm, {}, {}, &Walk::at);
}

size_t walks_visiting_all(const ListLoop& loop) {
  size_t count = 0;
  for (size_t i = 0; i < loop.rounds.size(); ++i) {
    count += loop.rounds[i].size() == loop.rows[i].size() ? 1 : 0;
  }
  return count;
}

// The condition that most nearly tells the rounds that end a scan from those that do not.
std::optional<Condition> rough_stop(const Draft& draft, const Walks& stops, const Walks& goes_on) {
  constexpr size_t rows_per_exception = 10;
  if (stops.empty()) {
    return std::nullopt;
  }
  Walks rows = stops;
  rows.insert(rows.end(), goes_on.begin(), goes_on.end());
  std::vector<size_t> labels(stops.size(), 1);
  labels.resize(rows.size(), 0);
  const Features features = tabulate(draft, rows);
  auto sides = best_split(features, labels);
  if (!sides) {
    return std::nullopt;
  }
  size_t errors = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    errors += (*sides)[i] == (labels[i] == 1) ? 0 : 1;
  }
  if (2 * errors > rows.size()) {
    sides->flip();
    errors = rows.size() - errors;
  }
  return errors * rows_per_exception <= std::min(stops.size(), goes_on.size())
             ? describe_split(features, *sides)
             : std::nullopt;
}

}  // namespace

Node until_node(const Condition& stop) {
  Node guard{Guard{stop.yes}};
  return stop.is_total() ? guard
                         : as_node({require(any_of({stop.yes, stop.no}),
                                            "no episode shows whether the loop ends here"),
                                    guard});
}

ForEach Learner::start_loop(const ListLoop& loop) {
  const bool is_sometimes_absent = !std::ranges::all_of(loop.rows, &Value::is_container);
  const Slot row = draft_.add_slot(row_name(draft_, loop.list));
  draft_.list_of_row[row] = loop.list;
  return {ref(loop.list), row, {}, is_sometimes_absent};
}

// One call for one row is a search of the list, unless something simpler gives that row's value.
bool Learner::may_be_search(const Walks& walks, const ListLoop& loop) const {
  if (exact_only_ || !loop.purpose ||
      std::ranges::all_of(loop.rows, [](Value rows) { return rows.size() < 2; })) {
    return false;
  }
  const Walks calling = those(walks, [&](const Walk& walk) {
    return draft_.tool_name(draft_.head(walk)) == loop.purpose->tool;
  });
  return !calling.empty() &&
         !find_ref(draft_, Targets::of(draft_, calling, loop.purpose->argument));
}

// Part of what decides whether a row is visited may have nothing to do with the row. The loop is
// then inside a branch, whose arms may hold more.
bool Learner::branch_around(const Walks& walks, Unrolled& unrolled, Slot row, Block& out) {
  const auto is_idle = [](const Walks& rounds) {
    return !rounds.empty() && std::ranges::none_of(rounds, &Walk::has_call);
  };
  if (std::ranges::count_if(unrolled.by_walk, is_idle) < 2) {
    return false;
  }
  const Walks rounds = pointers_to(unrolled.rounds);
  draft_.rows.push_back(row);
  const auto filter = find_difference(draft_, those(rounds, std::mem_fn(&Walk::has_call)),
                                      those(rounds, std::not_fn(&Walk::has_call)), {.bits = 6});
  draft_.rows.pop_back();
  for (const Condition& part : filter ? filter->necessary : std::vector<Condition>()) {
    bool reads_row = false;
    for_each_slot(part.yes, [&](Slot slot) { reads_row = reads_row || slot == row; });
    if (!reads_row && has_own_calls(draft_, walks, part)) {
      emit_branch(
          walks, Cases::of(part),
          [&](const Walks& arm, const Walks& others, size_t) {
            return learn_until_join(arm, others, 0);
          },
          out);
      return true;
    }
  }
  return false;
}

bool Learner::loop_exactly(const Walks& walks, const ListLoop& loop, Block& out) {
  const bool visits_all = walks_visiting_all(loop) == walks.size();
  const ForEach each = start_loop(loop);
  Unrolled unrolled;
  unroll(walks, loop, each.item, Rows::all, unrolled);
  if (!visits_all && loop.starts_here && branch_around(walks, unrolled, each.item, out)) {
    return true;
  }
  const size_t outer_scope = draft_.scope.size();
  const auto learn_body = [&] {
    draft_.rows.push_back(each.item);
    Block body = learn_block(pointers_to(unrolled.rounds), no_slot, true);
    const auto is_lost = [](const Walk& round) { return round.lost && !round.is_done; };
    // A filter that is made of exceptions is no filter.
    if (!visits_all && 10 * static_cast<size_t>(std::ranges::count_if(unrolled.rounds, is_lost)) >
                           unrolled.rounds.size()) {
      throw Inexact();
    }
    return body;
  };
  // With one call at most, "the first that fits" is as likely as "each that fits", and safer.
  const auto body = visits_all               ? learn_body()
                    : loop.walks_with(2) > 0 ? trial(learn_body)
                                             : std::nullopt;
  if (!body) {
    return loop_until(walks, loop, false, out);
  }
  out.push_back(finish_loop(walks, unrolled, {each, {as_node(*body)}}, outer_scope));
  return true;
}

bool Learner::loop_until(const Walks& walks, const ListLoop& loop, bool roughly, Block& out) {
  const ForEach each = start_loop(loop);
  Unrolled unrolled;
  unroll(walks, loop, each.item, Rows::up_to_last_visited, unrolled);
  const size_t outer_scope = draft_.scope.size();
  std::optional<Condition> stop;
  const auto body = trial([&] {
    draft_.rows.push_back(each.item);
    Block learned = learn_block(pointers_to(unrolled.rounds), no_slot, true);
    Walks stops;
    Walks goes_on;
    for (size_t i = 0; i < walks.size(); ++i) {
      const Walks& own = unrolled.by_walk[i];
      // After the list's last row the loop ends either way, which shows nothing.
      for (size_t row = 0; row < own.size() && row + 1 < loop.rows[i].size(); ++row) {
        (row + 1 == own.size() ? stops : goes_on).push_back(own[row]);
      }
    }
    stop = roughly ? rough_stop(draft_, stops, goes_on)
                   : separate(draft_, stops, goes_on, {.as_filter = true});
    if (!stop) {
      throw Inexact();
    }
    return learned;
  });
  if (!body || !stop) {
    return false;
  }
  for (size_t i = 0; i < walks.size(); ++i) {
    const Walks& own = unrolled.by_walk[i];
    for (size_t row = 0; row < own.size() && row + 1 < loop.rows[i].size(); ++row) {
      walks[i]->lost =
          walks[i]->lost || !holds(row + 1 == own.size() ? stop->yes : stop->no, own[row]->board);
    }
  }
  out.push_back(
      finish_loop(walks, unrolled, {each, {as_node(*body), until_node(*stop)}}, outer_scope));
  return true;
}

// Reads that most walks make are made for all. Otherwise the model says which rows.
bool Learner::loop_roughly(const Walks& walks, const ListLoop& loop, Block& out) {
  const size_t entering = loop.walks_with(1);
  if (2 * entering <= walks.size() || 4 * loop.walks_with(2) < entering) {
    return false;
  }
  bool only_reads = true;
  for (const Rounds& rounds : loop.rounds) {
    for (uint32_t at = rounds.empty() ? 0 : rounds.front().begin;
         !rounds.empty() && at < rounds.back().end; ++at) {
      only_reads = only_reads && draft_.call(at).effect == Effect::read;
    }
  }
  if (only_reads && loop_until(walks, loop, true, out)) {
    return true;
  }
  const bool takes_all = only_reads && 5 * walks_visiting_all(loop) >= 2 * entering;
  if (!takes_all && !loop.purpose) {
    return false;
  }
  ForEach each = start_loop(loop);
  if (!takes_all) {
    const Slot indexes = draft_.add_slot("selected_indexes");
    out.push_back(draft_.ask(
        indexes,
        draft_.values.parse(
            R"({"type":"array","items":{"type":"integer","minimum":0},"uniqueItems":true})"),
        *loop.purpose));
    each.indexes = ref(indexes);
  }
  Unrolled unrolled;
  unroll(walks, loop, each.item, Rows::visited, unrolled);
  for (size_t i = 0; takes_all && i < walks.size(); ++i) {
    walks[i]->lost = loop.rounds[i].size() != loop.rows[i].size();
  }
  const size_t outer_scope = draft_.scope.size();
  draft_.rows.push_back(each.item);
  Node body = as_node(learn_block(pointers_to(unrolled.rounds)));
  out.push_back(finish_loop(walks, unrolled, {each, {std::move(body)}}, outer_scope));
  return true;
}

// Moves the walks past the loop. Each variable of the body leaves a list of its values behind,
// and, if the loop can end early, the value from its last round too.
Node Learner::finish_loop(const Walks& walks, const Unrolled& unrolled, Node loop,
                          size_t outer_scope) {
  const std::vector<Slot> results(draft_.scope.begin() + static_cast<ptrdiff_t>(outer_scope),
                                  draft_.scope.end());
  std::vector<Slot> kept;
  if (loop.children.size() > 1) {
    kept = results;
    kept.insert(kept.begin(), draft_.rows.back());
  }
  draft_.rows.pop_back();
  draft_.scope.resize(outer_scope);
  LoopScope& scope = loop.as<ForEach>() ? loop.as<ForEach>()->scope : loop.as<Repeat>()->scope;
  for (const Slot result : results) {
    if (!draft_.error_classes.contains(result) && varies(unrolled.rounds, result)) {
      draft_.scope.push_back(
          scope.collect.emplace_back(draft_.add_slot("all_" + draft_.name_of(result)), result)
              .first);
    }
  }
  draft_.scope.insert(draft_.scope.end(), kept.begin(), kept.end());
  for (size_t i = 0; i < walks.size(); ++i) {
    const Walks& own = unrolled.by_walk[i];
    Walk& walk = *walks[i];
    for (const auto& [list, gathered] : scope.collect) {
      const Walks with_value = those(own, [slot = gathered](const Walk& round) {
        return static_cast<bool>(round.board[slot]);
      });
      walk.board.set(list,
                     draft_.values.array_of(with_value, [slot = gathered](const Walk* round) {
                       return round->board[slot];
                     }));
    }
    if (!own.empty()) {
      for (const Slot slot : kept) {
        walk.board.set(slot, own.back()->board[slot]);
      }
      walk.at = own.back()->frame_end;
      walk.lost = walk.lost || std::ranges::any_of(own, [](const Walk* round) {
                    return round->lost && !round->is_done;
                  });
    }
  }
  return loop;
}

}  // namespace hame::staticize
