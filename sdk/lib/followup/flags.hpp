// The flags that `learn` and `deploy` share.
#pragma once

#include <hame/followup/followup.hpp>
#include <hame/session/flags.hpp>

namespace hame::campaign {

inline void add_followup_flags(CLI::App& app, FollowupChoice& choice) {
  app.add_option("--harness", choice.harness,
                 "Another version of the campaign's, or where it is now")
      ->type_name("REF");
  app.add_option("--stage", choice.stage, "Another plugin for the module")->type_name("NAME");
  add_agent_flags(app, choice.agent);
  app.get_option("--host")->description("The agent CLI; by default the campaign's");
}

}  // namespace hame::campaign
