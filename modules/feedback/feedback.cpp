// The judge: whether an attempt counts, what it taught, and whether to stop.
#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;

std::optional<Judgment> read_judgment(const StageAnswer& answer) {
  if (!answer.file || !answer.failure.empty()) {
    return std::nullopt;
  }
  try {
    const Element root = parse_json(without_bom(*answer.file));
    if (const std::string& valid = root["valid"].text; valid == "true" || valid == "false") {
      return Judgment{valid == "true", root["stop"].text == "true", root["feedback"].text};
    }
    return std::nullopt;
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

struct Feedback {
  static StageStep step(const StageContext& context) {
    const auto& answers = context.answers;
    if (!answers.empty()) {
      const auto judgment = read_judgment(answers.back());
      if (judgment || answers.back().out_of_time || std::ssize(answers) >= context.tries) {
        return {.judgment = judgment};
      }
    }
    const AttemptFacts& attempt = context.attempt;
    const AttemptFacts& parent = context.parent.value();
    return {fill_form(
        prompt,
        with_common_blanks(
            context,
            {{"branch", attempt.branch},
             {"score", describe(attempt.score)},
             {"parent", parent.branch},
             {"parent_score", describe(parent.score)},
             {"best", context.best.branch},
             {"best_score", describe(context.best.score)},
             {"budget_left", context.budget_left},
             {"evidence", context.evidence_folder},
             {"idea", fenced(clipped(attempt.proposal.idea, 4000))},
             {"diff", fenced(context.diff)},
             {"evaluation_output", fenced(context.evaluation_output)},
             {"verdict", attempt.verdict
                             ? fenced(clipped(describe(*attempt.verdict), 6000))
                             : "There is none in this campaign, so check for yourself."},
             {"retry",
              answers.empty() ? "" : "An earlier session left no such file, so be sure to."}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Feedback, "feedback", "Judge an attempt, and say what it taught");
