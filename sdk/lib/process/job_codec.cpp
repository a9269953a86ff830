#include <hame/document/wire.hpp>
#include <hame/runner.hpp>

namespace hame {

NLOHMANN_JSON_SERIALIZE_ENUM(JobState, {{JobState::lost, "lost"},
                                        {JobState::queued, "queued"},
                                        {JobState::running, "running"},
                                        {JobState::exited, "exited"},
                                        {JobState::timed_out, "timed_out"},
                                        {JobState::cancelled, "cancelled"}})
HAME_JSON_FIELDS(Job, command, directory, environment, input, output, errors, folder, seconds,
                 detached)
HAME_JSON_FIELDS(JobStatus, state, exit_code, seconds, detail)

HAME_WIRE_STRUCT(Job)
HAME_WIRE_STRUCT(JobStatus)

}  // namespace hame
