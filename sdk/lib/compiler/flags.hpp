// The command line of the verbs that run passes.
#pragma once

#include <hame/base/command_line.hpp>
#include <hame/compiler/compiler.hpp>

namespace hame {

inline void add_compiler_flags(CLI::App& app, CompilerOptions& options) {
  add_read_only_flag(app, options.read_only, "Tools that change nothing; all others are writes");
  app.add_option("--min-reward", options.min_reward, "The least reward that is a success")
      ->capture_default_str();
  app.add_flag("--assume-success", options.assume_success,
               "Count episodes with no outcome as successes");
  add_list_flag(app, "--passes", options.passes, "A,B,...",
                "Run these passes instead of the stock ones")
      ->delimiter(',');
  add_list_flag(app, "--replace", options.replacements, "PASS=OTHER",
                "Run OTHER in place of PASS");
  add_list_flag(app, "--pass-option", options.pass_options, "PASS.K=V", "Set an option of a pass");
  add_list_flag(app, "--dump-after", options.dump_after, "PASS", "Print what this pass made")
      ->delimiter(',');
  app.add_flag("--time-passes", options.time_passes, "Print each pass's time on stderr");
  add_json_flag(app, options.json);
}

}  // namespace hame
