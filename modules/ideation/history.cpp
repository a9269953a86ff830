#include "history.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr size_t latest_in_full = 8;
constexpr long dry_spell = 4;

std::string heading(const AttemptFacts& attempt) {
  const Proposal& proposal = attempt.proposal;
  return fmt::format("- `{}`{}: {}, {}{}", attempt.branch,
                     proposal.parent.empty()
                         ? ""
                         : fmt::format(" ({} {})", one_line(proposal.move, 20), proposal.parent),
                     name_of(attempt.state), describe(attempt.score),
                     attempt.can_be_parent ? "" : ", cannot be built on");
}

std::string entry(const AttemptFacts& attempt, bool in_full) {
  std::string text = heading(attempt);
  const auto add = [&](const char* label, const std::string& part, size_t full, size_t brief) {
    if (const size_t most = in_full ? full : brief; most > 0 && !part.empty()) {
      text += fmt::format("\n  {}: {}", label, one_line(part, most));
    }
  };
  const bool is_void = attempt.state == AttemptState::voided;
  add("Idea", attempt.proposal.idea, 700, 120);
  add("Failure", attempt.failure, 700, 80);
  add("Verdict", is_void && attempt.verdict ? describe(*attempt.verdict) : "", 500, 80);
  add("Feedback", attempt.judgment ? attempt.judgment->feedback : "", 700,
      attempt.state == AttemptState::rejected ? 80 : 0);
  return text + "\n";
}

}  // namespace

std::string describe_history(const StageContext& context) {
  std::string text;
  for (size_t left = context.history.size(); const AttemptFacts& attempt : context.history) {
    text += entry(attempt, left-- <= latest_in_full || attempt.branch == context.best.branch);
  }
  return text;
}

std::string advise(const StageContext& context) {
  const auto& history = context.history;
  if (history.size() <= 1) {
    return context.best.score
               ? "Nothing has been tried yet, so go for the largest gain that you can see."
               : "The start has no score, so the first job is a simple solution that passes.";
  }
  const AttemptFacts& last = history.back();
  if (last.state == AttemptState::failed && last.can_be_parent && last.proposal.move != "repair") {
    return fmt::format("`{}` has just failed. Read why, and decide if it deserves a repair.",
                       last.branch);
  }
  const auto best = std::ranges::find(history, context.best.branch, &AttemptFacts::branch);
  const long since_best = std::count_if(best, history.end(), [&](const AttemptFacts& attempt) {
    return attempt.state > AttemptState::waiting && attempt.branch != context.best.branch;
  });
  return since_best >= dry_spell
             ? fmt::format("The last {} attempts brought no gain, which speaks for exploring.",
                           since_best)
             : "The best attempt is recent, which speaks for improving it.";
}

}  // namespace hame
