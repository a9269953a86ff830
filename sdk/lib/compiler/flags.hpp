// The command line of the verbs that run passes.
#pragma once

#include <hame/base/command_line.hpp>
#include <hame/compiler/compiler.hpp>

namespace hame {

inline void add_compiler_flags(CLI::App& app, CompilerOptions& options) {
  const auto add_list = [&](const char* flag, std::vector<std::string>& list, const char* form,
                            const char* help) {
    return app.add_option(flag, list, help)->type_name(form)->allow_extra_args(false);
  };
  add_list("--read-only", options.read_only, "GLOB,...",
           "Tools that change nothing; all others are writes")
      ->delimiter(',');
  app.add_option("--min-reward", options.min_reward, "The least reward that is a success")
      ->capture_default_str();
  app.add_flag("--assume-success", options.assume_success,
               "Count episodes with no outcome as successes");
  add_list("--passes", options.passes, "A,B,...", "Run these passes instead of the stock ones")
      ->delimiter(',');
  add_list("--replace", options.replacements, "PASS=OTHER", "Run OTHER in place of PASS");
  add_list("--pass-option", options.pass_options, "PASS.K=V", "Set an option of a pass");
  add_list("--dump-after", options.dump_after, "PASS", "Print what this pass made")
      ->delimiter(',');
  app.add_flag("--time-passes", options.time_passes, "Print each pass's time on stderr");
  add_json_flag(app, options.json);
}

}  // namespace hame
