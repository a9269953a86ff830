#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>
#include <hame/harness/parts.hpp>
#include <hame/host/references.hpp>
#include <hame/process/spawn.hpp>

namespace hame {
namespace {

using Names = std::vector<std::string>;

constexpr const char* requirements_script =
#include "requirements.py.inc"
    ;

Names modules_listing(const Harness& harness, Names Module::* list, const std::string& name) {
  Names found;
  std::ranges::copy_if(module_names, std::back_inserter(found), [&](const char* module) {
    return contains(harness.modules.at(module).*list, name);
  });
  return found;
}

void need_program(std::vector<Need>& needs, const std::string& program, const std::string& user,
                  const Names& modules) {
  if (!modules.empty() && !find_program(program)) {
    needs.push_back({fmt::format("{} (command{})", program, user),
                     fs::exists(program) && program.starts_with('/')
                         ? "chmod +x " + shell_quoted(program)
                         : fmt::format("install {}, or put it on PATH", program),
                     modules});
  }
}

void need_requirements(std::vector<Need>& needs, const fs::path& file, const Names& modules) {
  constexpr double seconds = 60;
  if (!find_program("python3")) {
    need_program(needs, "python3", ", for " + file.filename().string(), modules);
    return;
  }
  // Elsewhere than the working directory, whose files Python would import.
  const ProgramResult result = run_program(
      {.command = {"python3", "-c", requirements_script, file}, .directory = "/"}, "", seconds);
  const std::string fix = "python3 -m pip install -r " + shell_quoted(file.native());
  for (const std::string_view line : split(result.out, "\n")) {
    needs.push_back({fmt::format("python: {}", line), fix, modules});
  }
  if (result.exit_code != 0) {
    const auto said = split(result.err, "\n");
    needs.push_back({fmt::format("python: python3 cannot check the requirements ({})",
                                 said.empty() ? "it gave no reason" : said.back()),
                     fix, modules});
  }
}

// "" if the command starts with something that only the shell can make sense of.
std::string program_of(const Hook& hook) {
  constexpr std::array built_in = {"cd",   "echo",    "printf", "test",  "true", "false", "exit",
                                   "exec", "if",      "for",    "while", "case", "set",   "export",
                                   "read", "command", "eval",   "trap",  "type", "kill",  "."};
  const std::vector<std::string> words = shell_words(hook.command);
  return words.empty() || contains(built_in, words.front()) ||
                 words.front().find_first_of("$=/[{!:`~") != std::string::npos
             ? ""
             : words.front();
}

}  // namespace

bool is_session_variable(std::string_view name) {
  return contains(std::array{"KAPSO_HARNESS_ROOT", "PLUGIN_DATA", "CLAUDE_PROJECT_DIR", "HOME",
                             "TMPDIR", "HAME_MODULE", "HAME_SESSION", "HAME_OUTPUT"},
                  name);
}

std::vector<Need> unmet_needs(const Harness& harness) {
  std::vector<Need> needs;
  const Names all(module_names.begin(), module_names.end());
  if (!harness.requirements.empty()) {
    need_requirements(needs, harness.requirements, all);
  }
  for (const std::string& command : harness.commands) {
    need_program(needs, command, "", all);
  }
  if (harness.needs_gpu && !fs::exists("/dev/nvidiactl") && !fs::exists("/dev/kfd") &&
      !fs::exists("/dev/dxg")) {
    needs.push_back(
        {"a GPU (none found in /dev)", "use a machine with a GPU and its driver", all});
  }
  for (const auto& [name, hooks] : harness.hooks) {
    Names checked{""};
    for (const Hook& hook : hooks) {
      if (const std::string program = program_of(hook); !contains(checked, program)) {
        checked.push_back(program);
        need_program(needs, program, fmt::format(", for the {} hook", name),
                     modules_listing(harness, &Module::hooks, name));
      }
    }
  }
  std::optional<Variables> variables;
  for (const auto& [name, server] : harness.servers) {
    const Names modules = modules_listing(harness, &Module::servers, name);
    const std::string user = fmt::format(", for the {} server", name);
    if (!server.command.empty()) {
      need_program(needs, server.command, user, modules);
    }
    for (const auto& [wanted, required] : variables_of(server)) {
      variables = variables ? variables : variables_with_dotenv();
      if (required && !modules.empty() && !is_session_variable(wanted) &&
          (*variables)[wanted].empty()) {
        needs.push_back({fmt::format("{} (env{})", wanted, user),
                         fmt::format("add {}=... to .env", wanted), modules});
      }
    }
  }
  return needs;
}

}  // namespace hame
