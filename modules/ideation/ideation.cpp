// Chooses the next experiment: its idea, and the attempt that it starts from.
#include <array>

#include <hame/base/text.hpp>
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

#include "history.hpp"

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;

constexpr std::array moves = {"improve", "repair", "explore"};

// The attempt that the line names or, for a bare `repair`, the latest that failed.
const AttemptFacts* parent_in(const std::string& line, const std::string& move,
                              const StageContext& context) {
  const AttemptFacts* named = nullptr;
  const AttemptFacts* failed = nullptr;
  size_t first = std::string::npos;
  for (const AttemptFacts& attempt : context.history) {
    // The start comes last, since its name is a common word.
    const size_t at = find_token(line, attempt.branch);
    if (const size_t rank = at + (attempt.proposal.parent.empty() ? line.size() : 0);
        at != std::string::npos && rank < first) {
      first = rank;
      named = &attempt;
    }
    if (attempt.state == AttemptState::failed && attempt.can_be_parent) {
      failed = &attempt;
    }
  }
  return named || move != "repair" ? named : failed;
}

// With no line that names a move and a parent that is allowed, the idea improves the best.
Proposal read_proposal(std::string_view answer, const StageContext& context) {
  Proposal proposal{context.best.branch, "improve"};
  bool has_move = false;
  for (const std::string_view line : lines_of(answer)) {
    const std::vector<std::string> words = words_of(line);
    if (has_move || words.size() < 2 || words[0] != "move" || !contains(moves, words[1]) ||
        !line.contains(':')) {
      proposal.idea.append(line).append("\n");
      continue;
    }
    has_move = true;
    const AttemptFacts* parent = parent_in(lower(line), words[1], context);
    if (parent && parent->can_be_parent) {
      proposal = {parent->branch, words[1], proposal.idea};
    } else if (words[1] != "repair") {
      proposal.move = words[1];
    }
  }
  proposal.idea = std::string(trim(proposal.idea));
  return proposal;
}

struct Ideation {
  static StageStep step(const StageContext& context) {
    if (context.answers.empty()) {
      return {fill_form(prompt,
                        with_common_blanks(context, {{"best", context.best.branch},
                                                     {"best_score", describe(context.best.score)},
                                                     {"command", context.evaluation_command},
                                                     {"budget_left", context.budget_left},
                                                     {"history", describe_history(context)},
                                                     {"advice", advise(context)}}))};
    }
    const StageAnswer& answer = context.answers.back();
    if (!answer.failure.empty()) {
      return {.failure = answer.failure};
    }
    return {.proposal = read_proposal(answer.text, context)};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Ideation, "ideation", "Choose to improve, repair or explore, and give the idea");
