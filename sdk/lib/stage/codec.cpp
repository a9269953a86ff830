#include <hame/document/wire.hpp>
#include <hame/stage/codec.hpp>
#include <hame/stage/wording.hpp>

namespace hame {

HAME_JSON_FIELDS(AttemptFacts, branch, state, can_be_parent, proposal, score, failure, verdict,
                 judgment)
HAME_JSON_FIELDS(Citation, kind, attempt, score, note)
HAME_JSON_FIELDS(Lesson, id, title, when, advice, warns, scope, supersedes, evidence)
HAME_JSON_FIELDS(UnusedCard, card, attempt)
HAME_JSON_FIELDS(Lessons, cards, unused)
HAME_JSON_FIELDS(Destination, name, instructions, options, variables)
HAME_JSON_FIELDS(StageContext, module, seed, objective, measured_by, target, maximize,
                 evaluation_command, has_guidance, budget_left, tries, attempt, parent, best,
                 history, evidence_folder, diff, evaluation_output, objection, destination, output,
                 answers)
HAME_JSON_FIELDS(StageStep, prompt, failure, malformed, statement, proposal, verdict, judgment,
                 lessons, call)

HAME_WIRE_STRUCT(StageContext)
HAME_WIRE_STRUCT(StageStep)

std::string name_of(AttemptState state) {
  return Json(state);
}

}  // namespace hame
