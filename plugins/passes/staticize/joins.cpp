#include "joins.hpp"

#include <utility>

namespace hame::staticize {
namespace {

std::span<const Call> calls_ahead(const Draft& draft, const Walk& walk) {
  return draft.corpus.calls.subspan(walk.at, std::min(walk.end - walk.at, lookahead));
}

// For each tool, the share of the walks that go on to call it.
std::map<ValueId, double> rates(const Draft& draft, const Walks& walks) {
  std::map<ValueId, double> shares;
  std::map<ValueId, const Walk*> counted_for;
  for (const Walk* walk : walks) {
    for (const Call& call : calls_ahead(draft, *walk)) {
      if (std::exchange(counted_for[call.tool], walk) != walk) {
        shares[call.tool] += 1 / static_cast<double>(walks.size());
      }
    }
  }
  return shares;
}

// The tools that are called inside a loop of the arm's own, which must not be cut in two.
std::set<ValueId> inside_own_loops(const Draft& draft, const Walks& arm,
                                   const std::set<ValueId>& own) {
  std::set<ValueId> inside;
  for (const Walk* walk : arm) {
    const auto calls = calls_ahead(draft, *walk);
    std::map<ValueId, size_t> last_seen;
    for (size_t i = 0; i < calls.size(); ++i) {
      if (own.contains(calls[i].tool)) {
        const auto earlier = last_seen.try_emplace(calls[i].tool, i).first;
        for (size_t between = std::exchange(earlier->second, i); between < i; ++between) {
          inside.insert(calls[between].tool);
        }
      }
    }
  }
  return inside;
}

}  // namespace

bool is_retry(const Draft& draft, uint32_t at) {
  return draft.call(at - 1).error && draft.call(at - 1).tool == draft.call(at).tool;
}

double sharedness(const Draft& draft, const Walks& arm, const Walks& others) {
  return rates(draft, others)[draft.head(*arm.front())];
}

std::vector<uint32_t> join_points(const Draft& draft, const Walks& arm, const Walks& others,
                                  uint32_t own_calls) {
  auto outside = rates(draft, others);
  std::set<ValueId> own;
  for (const auto& [tool, rate] : rates(draft, arm)) {
    if (outside[tool] == 0) {
      own.insert(tool);
    }
  }
  own.merge(inside_own_loops(draft, arm, own));
  // What any walk calls after the join belongs to a later branch, even if only these walks take
  // it.
  const std::set<ValueId> exclusive = own;
  for (const Walk* walk : arm) {
    const auto calls =
        calls_ahead(draft, *walk).subspan(std::min(own_calls, walk->end - walk->at));
    const auto join = std::ranges::find_if(
        calls, [&](const Call& call) { return !exclusive.contains(call.tool); });
    for (const Call& call : std::span(join, calls.end())) {
      if (std::ranges::find(calls.begin(), join, call.tool, &Call::tool) == join &&
          outside[call.tool] == 0) {
        own.erase(call.tool);
      }
    }
  }
  std::vector<uint32_t> joins;
  for (const Walk* walk : arm) {
    uint32_t at = std::min(walk->at + own_calls, walk->end);
    while (at < walk->end &&
           (own.contains(draft.call(at).tool) || (at > walk->at && is_retry(draft, at)))) {
      ++at;
    }
    joins.push_back(at);
  }
  return joins;
}

}  // namespace hame::staticize
