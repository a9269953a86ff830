// The flags of every verb that runs an agent.
#pragma once

#include <CLI/CLI.hpp>

#include <hame/session/agent.hpp>

namespace hame {

inline void add_agent_flags(CLI::App& app, AgentChoice& choice) {
  app.add_option("--host", choice.host, "The agent CLI; by default the first that is installed")
      ->type_name("NAME");
  add_list_flag(app, "--host-option", choice.options, "KEY=VALUE",
                "Such as program=PATH, args=WORDS or run=COMMAND");
  app.add_option("--model", choice.model, "The model, by its name on the host")->type_name("NAME");
  app.add_flag("--unconfined", choice.unconfined,
               "Let the agent read and change all that you can");
}

}  // namespace hame
