#include <hame/base/text.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

// Returns its exit code and its error.
std::pair<int, std::string> run_with(const Subject& subject, const char* argument) {
  const auto name = split(subject.plugin.name, "-");
  std::vector<std::string> words(name.begin(), name.end());
  words.emplace_back(argument);
  const auto& command = subject.table<hame_command>(HAME_COMMAND_INTERFACE);
  expect(command.run, "`run` is NULL");
  std::string error;
  const int code = command.run(subject.services.table(), static_cast<int>(words.size()),
                               abi::c_strings(words).data(), abi::sink_into(error));
  std::fflush(stdout);
  return {code, error};
}

}  // namespace

Checks command_checks() {
  return {{"--help prints help",
           [](const Subject& subject) {
             const auto [code, error] = run_with(subject, "--help");
             expect(code == HAME_OK, "it must return 0, and fails: " + error);
             expect(!fs::is_empty("../stdout"), "it prints nothing");
             expect(fs::is_empty(".") && !fs::exists(subject.services.home()),
                    "it also writes files");
           }},
          {"an unknown flag is refused", [](const Subject& subject) {
             const auto [code, error] = run_with(subject, "--no-such-flag");
             expect(code == HAME_USAGE || code == HAME_FAILED, "it must return HAME_USAGE");
             expect(!error.empty() || !fs::is_empty("../stdout"), "it must say what is wrong");
           }}};
}

}  // namespace hame::plugin
