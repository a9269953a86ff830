// The flags of the verbs that run a procedure, or put its questions to a model.
#pragma once

#include <hame/base/command_line.hpp>
#include <hame/run/run.hpp>

namespace hame::package {

inline void add_model_flags(CLI::App& app, ModelChoice& model) {
  app.add_option("-m,--model", model.id, "The model that answers the procedure's questions");
  app.add_option("--model-url", model.url, "The model server's base URL");
  app.add_option("--model-plugin", model.plugin, "The plugin that speaks to it")
      ->capture_default_str();
}

inline void add_run_flags(CLI::App& app, std::string& path, RunOptions& options) {
  app.add_option("PACKAGE", path, "A .jdsl file, or a folder with the same files")->required();
  app.add_option("-t,--tools", options.tools,
                 "A Python file that defines TOOLS, and perhaps PREDICATES");
  app.add_option("--mcp", options.mcp, "An mcp.json, whose servers have the tools")
      ->type_name("FILE");
  add_model_flags(app, options.model);
  app.add_flag("--dry-run", options.dry_run, "Make no write, and show those that it would make");
  add_read_only_flag(app, options.read_only, "More tools that change nothing");
  add_require_trusted_flag(app, options.require_trusted);
  RunBudget& budget = options.budget;
  for (const auto& [flag, limit, help] :
       {std::tuple{"--max-calls", &budget.calls, "Of tools, in one run (10000)"},
        {"--max-writes", &budget.writes, "Of tools that are not reads (1000)"},
        {"--max-model-calls", &budget.model_calls, "Of the model (100)"},
        {"--max-seconds", &budget.seconds, "For one run (600)"}}) {
    app.add_option(flag, *limit, help)->type_name("N")->check(from_to(0.0, 1e15));
  }
  app.add_option("-c,--capture", options.capture, "Record each run in this capture")
      ->type_name("ID")
      ->check(refuse_empty);
}

}  // namespace hame::package
