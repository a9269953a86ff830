// Loops with no list: paging through results, and asking again until something is ready.
#include <hame/base/text.hpp>

#include "arguments.hpp"
#include "learner.hpp"
#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

constexpr int64_t most_pages = 10'000;
constexpr int64_t least_polls = 20;

// An argument of the repeated call that changes from round to round.
struct Carried {
  std::string name;
  Slot slot;
};

Value argument_in(const Draft& draft, const Round& round, std::string_view name) {
  return draft.values[draft.call(round.begin).arguments][name];
}

std::set<std::string> changing_arguments(const Draft& draft, const std::vector<Rounds>& all) {
  std::set<std::string> names;
  for (const Rounds& rounds : all) {
    for (size_t i = 1; i < rounds.size(); ++i) {
      for (const auto [name, value] :
           draft.values[draft.call(rounds[i].begin).arguments].members()) {
        if (!(value == argument_in(draft, rounds[i - 1], name.text()))) {
          names.insert(name.str());
        }
      }
    }
  }
  return names;
}

// Whether the second round asks for something that the first one's result names, or
// for a later number. Such a loop is evident, and its body may hold judgment.
bool follows_a_cursor(const Draft& draft, const std::vector<Rounds>& all,
                      const std::set<std::string>& changing) {
  const Rounds& rounds = *std::ranges::max_element(all, {}, &Rounds::size);
  return std::ranges::all_of(changing, [&](const std::string& name) {
    const Value next = argument_in(draft, rounds[1], name);
    const Value result = draft.values[draft.call(rounds[0].begin).result];
    return next.is_number() ||
           !places_in({}, result, [&](Value value) { return value == next; }).empty();
  });
}

// The next round's value, from this round's variables: a cursor, or a number that is counted up.
std::optional<Expression> find_advance(const Draft& draft, const Targets& next, Slot current) {
  if (auto cursor = find_ref(draft, next)) {
    return cursor;
  }
  const Value now = next.walks[0]->board[current];
  if (!next.values[0].is_number() || !now.is_number()) {
    auto text = find_template(draft, next);
    return text ? text : find_excerpt(draft, next);
  }
  const Value step = draft.values.number(next.values[0].number() - now.number());
  std::vector<Expression> steps = refs_to(draft, {"", {next.walks[0]}, {step}}, 0);
  // A fixed step is the simplest, unless the rows that came back account for it as well.
  steps.insert(
      std::ranges::stable_partition(
          steps, [&](const Expression& each) { return each.op == Op::count && step.number() > 1; })
          .begin(),
      constant(step));
  for (const Expression& by : steps) {
    if (Expression advance{Op::add, {ref(current), by}}; next.are_given_by(advance)) {
      return advance;
    }
  }
  return std::nullopt;
}

}  // namespace

bool Learner::learn_repeat(const Walks& walks, Block& out) {
  const std::vector<Rounds> all = find_repeats(draft_, walks);
  const size_t longest = std::ranges::max(all | std::views::transform(&Rounds::size));
  const std::set<std::string> changing = changing_arguments(draft_, all);
  // Checking something and later checking it once more is not a loop.
  if (longest < (changing.empty() ? 3 : 2)) {
    return false;
  }
  std::vector<Carried> carried;
  carried.reserve(changing.size());
  for (const std::string& name : changing) {
    carried.push_back({name, draft_.add_slot(slug(name))});
  }
  const Slot marker = draft_.add_slot("");  // what the loop owns comes after this slot
  Unrolled unrolled;
  Walks stops;
  Walks goes_on;
  for (size_t i = 0; i < walks.size(); ++i) {
    Walks& own = unrolled.by_walk.emplace_back();
    for (const Round& round : all[i]) {
      own.push_back(&unrolled.rounds.emplace_back(walks[i]->round(round.begin, round.end)));
      (&round == &all[i].back() ? stops : goes_on).push_back(own.back());
      for (const auto& [name, slot] : carried) {
        own.back()->board.set(slot, argument_in(draft_, round, name));
      }
    }
  }

  const size_t outer_scope = draft_.scope.size();
  const ValueId tool = draft_.head(*walks[0]);
  Block starts;
  Node until;
  Block advance;
  const auto body = trial(
      [&] {
        for (const auto& [name, slot] : carried) {
          const Targets first = Targets::of(draft_, walks, name);
          const bool is_usual_start =
              first.is_constant() && (!first.values[0] || is_plain(first.values[0]));
          auto start = is_usual_start ? constant(first.values[0]) : explain(draft_, first, starts);
          start = start ? start : as_input(draft_, first);
          if (!start) {
            throw Inexact();
          }
          if (first.values[first.first()]) {
            starts.push_back({Set{slot, *start}});
          }
        }
        const size_t first_result = draft_.scope.size();
        for (const auto& [name, slot] : carried) {
          carried_[{tool, name}] = slot;
          draft_.rows.push_back(slot);
        }
        draft_.rows.push_back(marker);
        Block learned = learn_block(pointers_to(unrolled.rounds));
        const auto stop = separate(draft_, stops, goes_on, {.bits = -2, .support = 1});
        if (!stop || first_result != outer_scope) {
          throw Inexact();
        }
        for (const auto& [name, slot] : carried) {
          Targets next{name, goes_on};
          for (const Walk* round : goes_on) {
            next.values.push_back(draft_.values[draft_.call(round->frame_end).arguments][name]);
          }
          const auto source = find_advance(draft_, next, slot);
          if (!source) {
            throw Inexact();
          }
          advance.push_back({Set{slot, *source}});
          carried_.erase({tool, name});
        }
        draft_.rows.erase(draft_.rows.end() - 1 - std::ssize(carried), draft_.rows.end() - 1);
        until = until_node(*stop);
        return learned;
      },
      /*exactly=*/changing.empty() || !follows_a_cursor(draft_, all, changing));
  if (!body) {
    return false;
  }
  const int64_t most =
      std::max(carried.empty() ? least_polls : most_pages, 10 * static_cast<int64_t>(longest));
  std::ranges::move(starts, std::back_inserter(out));
  Node loop{Repeat{std::min(most, Repeat::most_rounds)}, {as_node(*body), std::move(until)}};
  if (!advance.empty()) {
    loop.children.push_back(as_node(std::move(advance)));
  }
  out.push_back(finish_loop(walks, unrolled, std::move(loop), outer_scope));
  return true;
}

}  // namespace hame::staticize
