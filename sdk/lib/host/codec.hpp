// The JSON of the host interface's structs, for documents that hold them.
#pragma once

#include <hame/document/json.hpp>
#include <hame/host_types.hpp>

namespace hame {

NLOHMANN_JSON_SERIALIZE_ENUM(Cause, {{Cause::crash, "crash"},
                                     {Cause::login, "login"},
                                     {Cause::limit, "limit"},
                                     {Cause::api, "api"},
                                     {Cause::turns, "turns"},
                                     {Cause::budget, "budget"},
                                     {Cause::loop, "loop"},
                                     {Cause::hooks, "hooks"},
                                     {Cause::deadline, "deadline"},
                                     {Cause::cancelled, "cancelled"}})
HAME_JSON_FIELDS(LoginFile, user, session)
HAME_JSON_FIELDS(Reach, skill, delegate, server)
HAME_JSON_FIELDS(HostFacts, program, install, options, settings, logins, keys, hook_events,
                 resumes, skills_folder, reach, history, meters)
HAME_JSON_FIELDS(Delegate, name, description, prompt, tools, model)
HAME_JSON_FIELDS(ToolServer, name, command, args, env, cwd, url, headers)
HAME_JSON_FIELDS(HostRequest, program, options, model, home, directory, other_folders, id, resume,
                 delegates, servers, hook_command, hook_seconds, guarded_tools)
HAME_JSON_FIELDS(StagedFile, path, text, executable)
HAME_JSON_FIELDS(ProjectHooks, path, text, note)
HAME_JSON_FIELDS(HostPlan, command, files, environment, filled_environment)
HAME_JSON_FIELDS(Usage, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, usd)
HAME_JSON_FIELDS(Failure, cause, message, retry_at)
HAME_JSON_FIELDS(HostRun, output, home, exit_code, earlier)
HAME_JSON_FIELDS(HostOutcome, answer, session, usage, failure)
HAME_JSON_FIELDS(HookDecision, blocked, halted, reason, context, input)

}  // namespace hame
