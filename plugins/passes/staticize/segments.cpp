#include "segments.hpp"

#include "anchors.hpp"
#include "joins.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

constexpr size_t most_seeds = 6;

// Whether the call at `at` can still belong to a loop whose latest round began at `begin`.
bool is_within_reach(const Draft& draft, const Walk& walk, uint32_t at, uint32_t begin) {
  return at < walk.end && at - begin < lookahead &&
         draft.call(at).user_turns == draft.call(walk.at).user_turns;
}

// A last round has no next one to end it, so it may run on into a later call of one of the loop's
// tools. It is cut where it repeats a tool that no other round repeats.
void trim_last_rounds(const Draft& draft, std::vector<Rounds>& all) {
  constexpr size_t enough_rounds = 8;
  std::map<ValueId, size_t> rounds_with;
  std::set<ValueId> repeated;
  const auto scan = [&](const Round& round, const auto& visit) {
    std::set<ValueId> seen;
    for (uint32_t at = round.begin; at < round.end; ++at) {
      if (at == round.begin || !is_retry(draft, at)) {
        visit(at, draft.call(at).tool, !seen.insert(draft.call(at).tool).second);
      }
    }
  };
  for (const Rounds& rounds : all) {
    for (size_t i = 0; i + 1 < rounds.size(); ++i) {
      scan(rounds[i], [&](uint32_t, ValueId tool, bool again) {
        rounds_with[tool] += again ? 0 : 1;
        if (again) {
          repeated.insert(tool);
        }
      });
    }
  }
  for (Rounds& rounds : all) {
    if (!rounds.empty()) {
      scan(rounds.back(), [&](uint32_t at, ValueId tool, bool again) {
        if (again && !repeated.contains(tool) && rounds_with[tool] >= enough_rounds) {
          rounds.back().end = at;
        }
      });
    }
  }
}

class Segmenter {
 public:
  Segmenter(const Draft& draft, const Walks& walks, const Path& list, ValueId seed)
      : draft_(draft),
        walks_(walks),
        anchors_(draft, walks, list),
        loop_{list, {seed}},
        seed_(seed) {
    for (const Walk* walk : walks) {
      loop_.rows.push_back(resolve(list, walk->board).decoded());
    }
  }

  // With `least_share` above 0, a tool that few of the walks call inside the loop is left out.
  std::optional<ListLoop> segment(double least_share) {
    const Anchor* anchor = anchors_.of(seed_);
    if (!anchor) {
      return std::nullopt;
    }
    loop_.tools = {seed_};
    while (grow_body(least_share)) {
    }
    if (least_share == 0) {
      add_alternatives();
    }
    ListLoop loop = cut();
    if (starts_too_early(loop)) {
      allows_lead_ = false;
      loop = cut();
    }
    trim_last_rounds(draft_, loop.rounds);
    loop.purpose = anchor->as_purpose(draft_, seed_, loop.list);
    return loop;
  }

 private:
  ListLoop cut() {
    ListLoop loop = loop_;
    for (size_t i = 0; i < walks_.size(); ++i) {
      loop.rounds.push_back(rounds_of(i, false));
      loop.starts_here =
          loop.starts_here && (!loop.rounds.back().empty() || rounds_of(i, true).empty());
    }
    return loop;
  }

  // A first call that names no row, and is made for an empty list too, comes before the loop.
  bool starts_too_early(const ListLoop& loop) {
    std::set<ValueId> leads;
    std::set<ValueId> without_rows;
    for (size_t i = 0; i < walks_.size(); ++i) {
      const ValueId head = draft_.head(*walks_[i]);
      if (loop.rows[i].size() == 0) {
        without_rows.insert(head);
      } else if (!loop.rounds[i].empty() && !anchors_.of(head)) {
        leads.insert(head);
      }
    }
    return std::ranges::any_of(leads, [&](ValueId tool) { return without_rows.contains(tool); });
  }

  // Adds the tools that are called both after one round's start and before another's.
  bool grow_body(double least_share) {
    std::map<ValueId, double> between;
    std::set<ValueId> before;
    std::set<ValueId> after;
    double looping = 0;
    for (size_t i = 0; i < walks_.size(); ++i) {
      const Rounds rounds = rounds_of(i, true);
      if (!rounds.empty()) {
        before.merge(tools_in(walks_[i]->at, rounds.front().begin));
        after.merge(tools_in(rounds.back().begin, rounds.back().end));
        for (const ValueId tool : tools_in(rounds.front().begin, rounds.back().begin)) {
          ++between[tool];
        }
        looping += rounds.size() > 1 ? 1 : 0;
      }
    }
    const size_t known = loop_.tools.size();
    for (const auto& [tool, count] : between) {
      if (count >= least_share * looping) {
        loop_.tools.insert(tool);
      }
    }
    for (const ValueId tool : before) {
      if (least_share == 0 && after.contains(tool) && anchors_.of(tool)) {
        loop_.tools.insert(tool);
      }
    }
    return loop_.tools.size() > known;
  }

  // A tool for other rows may never have been seen in between. If its calls always fit into the
  // order of the rows, one loop is a simpler account of them than two.
  void add_alternatives() {
    std::set<ValueId> next_to_it;
    for (size_t i = 0; i < walks_.size(); ++i) {
      const Rounds rounds = rounds_of(i, false);
      if (const uint32_t after = rounds.empty() ? walks_[i]->at : rounds.back().end;
          after < walks_[i]->end) {
        next_to_it.insert(draft_.call(after).tool);
      }
    }
    for (const ValueId tool : next_to_it) {
      const Anchor* anchor = anchors_.of(tool);
      const std::set<ValueId> without_it = loop_.tools;
      if (anchor && anchor->is_distinctive && loop_.tools.insert(tool).second) {
        while (grow_body(0)) {
        }
        if (!is_alternative(tool)) {
          loop_.tools = without_it;
        }
      }
    }
  }

  // Tools that never meet in one walk, given many chances, belong to two arms of a branch.
  bool is_alternative(ValueId tool) {
    constexpr size_t many_chances = 6;
    size_t chances = 0;
    bool has_met_another = false;
    for (size_t i = 0; i < walks_.size(); ++i) {
      const Rounds rounds = rounds_of(i, false);
      const auto own = std::ranges::count(
          rounds, tool, [&](const Round& round) { return draft_.call(round.begin).tool; });
      const auto seeds = std::ranges::count(
          rounds, seed_, [&](const Round& round) { return draft_.call(round.begin).tool; });
      chances += own + seeds > 1 ? 1 : 0;
      has_met_another = has_met_another || (own > 0 && seeds > 0);
      const Walk& walk = *walks_[i];
      const uint32_t last = rounds.empty() ? walk.at : rounds.back().end;
      if (own > 0 && last < walk.end && loop_.tools.contains(draft_.call(last).tool)) {
        return false;  // the calls went back to an earlier row
      }
      for (uint32_t at = walk.at; at < std::min(walk.end, last + lookahead); ++at) {
        const bool is_fresh =
            draft_.call(at).tool == tool && (at == walk.at || !is_retry(draft_, at));
        if (is_fresh && !std::ranges::binary_search(rounds, at, {}, &Round::begin)) {
          return false;
        }
      }
    }
    return has_met_another || chances < many_chances;
  }

  std::set<ValueId> tools_in(uint32_t begin, uint32_t end) const {
    std::set<ValueId> tools;
    for (uint32_t at = begin; at < end; ++at) {
      tools.insert(draft_.call(at).tool);
    }
    return tools;
  }

  // A round starts at a call about a later row. If `loosely`, other tools' calls are passed over.
  Rounds rounds_of(size_t index, bool loosely) {
    const Walk& walk = *walks_[index];
    Rounds rounds;
    std::set<ValueId> lead;  // tools that a round calls before the first one that names its row
    for (uint32_t at = walk.at;
         is_within_reach(draft_, walk, at, rounds.empty() ? walk.at : rounds.back().begin); ++at) {
      const ValueId tool = draft_.call(at).tool;
      const bool is_in_body = loop_.tools.contains(tool);
      if (!is_in_body && !loosely) {
        break;
      }
      if (const Anchor* anchor = is_in_body ? anchors_.of(tool) : nullptr;
          anchor && (tool == seed_ || anchor->is_distinctive)) {
        const auto row = row_of(*anchor, at, loop_.rows[index], rounds, walk.board);
        if (!row && loosely && rounds.empty()) {
          continue;  // the tool is also called before the loop
        }
        if (!row) {
          break;
        }
        if (rounds.empty() || *row != rounds.back().row) {
          start_round(rounds, *row, at, lead, loosely ? at : walk.at);
        }
      } else if (rounds.empty() && !loosely) {
        if (!allows_lead_) {
          break;
        }
        lead.insert(tool);
      }
      if (!rounds.empty()) {
        rounds.back().end = at + 1;
      }
    }
    return rounds;
  }

  void start_round(Rounds& rounds, size_t row, uint32_t at, std::set<ValueId> lead,
                   uint32_t first) const {
    if (rounds.empty()) {
      at = first;
    } else {
      while (at > rounds.back().begin + 1 && lead.erase(draft_.call(at - 1).tool) > 0) {
        --at;
      }
      rounds.back().end = at;
    }
    rounds.push_back({row, at, at});
  }

  // The current row or a later one. A call made again is for a twin of the row, if there is one.
  std::optional<size_t> row_of(const Anchor& anchor, uint32_t at, Value rows, const Rounds& rounds,
                               const Blackboard& board) const {
    constexpr size_t farthest_twin = 64;
    const Call& call = draft_.call(at);
    const auto names = [&](size_t row) {
      return anchor.matches(draft_.values[call.arguments], rows.at(row), board);
    };
    const size_t next = rounds.empty() ? 0 : rounds.back().row + 1;
    const bool stays = next > 0 && names(next - 1);
    const auto is_same = [&](const Call& earlier) {
      return earlier.tool == call.tool && earlier.arguments == call.arguments;
    };
    if (stays && (is_retry(draft_, at) ||
                  std::ranges::none_of(
                      draft_.corpus.calls.subspan(rounds.back().begin, at - rounds.back().begin),
                      is_same))) {
      return next - 1;
    }
    for (size_t row = next; row < std::min(rows.size(), stays ? next + farthest_twin : SIZE_MAX);
         ++row) {
      if (names(row)) {
        return row;
      }
    }
    return stays ? std::optional(next - 1) : std::nullopt;
  }

  const Draft& draft_;
  const Walks& walks_;
  Anchors anchors_;
  ListLoop loop_;
  ValueId seed_;
  bool allows_lead_ = true;
};

size_t calls_in(const ListLoop& loop) {
  size_t calls = 0;
  for (const Rounds& rounds : loop.rounds) {
    calls += rounds.empty() ? 0 : rounds.back().end - rounds.front().begin;
  }
  return calls;
}

// The tools that are called between a walk's next call and later calls of the same tool.
std::set<ValueId> tools_between_repeats(const Draft& draft, const Walks& walks) {
  std::set<ValueId> tools;
  for (const Walk* walk : walks) {
    uint32_t begin = walk->at;
    for (uint32_t at = begin + 1; is_within_reach(draft, *walk, at, begin); ++at) {
      for (; draft.call(at).tool == draft.head(*walk) && begin < at; ++begin) {
        tools.insert(draft.call(begin).tool);
      }
    }
  }
  return tools;
}

}  // namespace

size_t ListLoop::walks_with(size_t least_rounds) const {
  return static_cast<size_t>(std::ranges::count_if(
      rounds, [&](const Rounds& own) { return own.size() >= least_rounds; }));
}

std::vector<ListLoop> find_list_loops(const Draft& draft, const Walks& walks) {
  constexpr double common_share = 0.3;
  std::vector<ListLoop> loops;
  const std::vector<Walks> groups = draft.by_head(walks);
  for (const Walks& group : groups | std::views::take(most_seeds)) {
    for (const auto& [list, seed] : lists_named_by(draft, group)) {
      const auto is_known = [&](const ListLoop& loop) {
        return loop.list == list && loop.tools.contains(seed);
      };
      if (std::ranges::any_of(loops, is_known)) {
        continue;
      }
      Segmenter segmenter(draft, walks, list, seed);
      for (const double least_share : {0.0, common_share}) {
        auto loop = segmenter.segment(least_share);
        if (loop && loop->walks_with(1) > 0 &&
            (least_share == 0 || loops.empty() || loop->tools != loops.back().tools ||
             loop->list != loops.back().list)) {
          loops.push_back(*std::move(loop));
        }
      }
    }
  }
  std::ranges::stable_sort(loops, std::greater(), calls_in);
  return loops;
}

std::vector<Rounds> find_repeats(const Draft& draft, const Walks& walks) {
  const std::set<ValueId> tools = tools_between_repeats(draft, walks);
  std::vector<Rounds> all;
  for (const Walk* walk : walks) {
    Rounds& rounds = all.emplace_back(Rounds{{0, walk->at, walk->at + 1}});
    for (uint32_t at = walk->at + 1; is_within_reach(draft, *walk, at, rounds.back().begin) &&
                                     tools.contains(draft.call(at).tool);
         ++at) {
      if (draft.call(at).tool == draft.head(*walk) && !is_retry(draft, at)) {
        rounds.push_back({rounds.size(), at, at});
      }
      rounds.back().end = at + 1;
    }
  }
  trim_last_rounds(draft, all);
  return all;
}

}  // namespace hame::staticize
