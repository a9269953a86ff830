// The JSON of the stage interface's structs, for documents that hold them.
#pragma once

#include <hame/document/json.hpp>
#include <hame/stage_types.hpp>

namespace hame {

NLOHMANN_JSON_SERIALIZE_ENUM(AttemptState, {{AttemptState::running, "running"},
                                            {AttemptState::waiting, "waiting"},
                                            {AttemptState::failed, "failed"},
                                            {AttemptState::rejected, "rejected"},
                                            {AttemptState::voided, "void"},
                                            {AttemptState::unverified, "unverified"},
                                            {AttemptState::unjudged, "unjudged"},
                                            {AttemptState::accepted, "accepted"}})
HAME_JSON_FIELDS(Score, mean, standard_error, runs)
HAME_JSON_FIELDS(Proposal, parent, move, idea)
HAME_JSON_FIELDS(Breach, rule, evidence)
HAME_JSON_FIELDS(Verdict, verdict, summary, findings)
HAME_JSON_FIELDS(Judgment, valid, stop, feedback)
HAME_JSON_FIELDS(StageAnswer, text, file, failure, out_of_time)

}  // namespace hame
