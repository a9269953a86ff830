// `hame harness run`
#include <fmt/format.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/harness/report.hpp>
#include <hame/harness/store.hpp>
#include <hame/host/dialect.hpp>
#include <hame/host/stream.hpp>
#include <hame/session/flags.hpp>
#include <hame/session/hook_table.hpp>
#include <hame/session/record.hpp>
#include <hame/value/edit.hpp>

namespace hame {
namespace {

constexpr const char* summary = "Run one session, staged from a harness";

struct Request {
  std::string reference;
  std::string prompt;
  std::string module;
  std::string directory = ".";
  std::string resume;
  double minutes = 30;
  AgentChoice agent;
  bool json = false;
};

// Takes the first of MODULE-1, MODULE-2, ... that is free.
fs::path new_session_folder(const fs::path& sessions, const std::string& module) {
  if (fs::create_directories(sessions)) {
    write_file(sessions / ".gitignore", "*\n");
  }
  for (int number = 1;; ++number) {
    if (fs::path folder = sessions / fmt::format("{}-{}", module, number);
        fs::create_directory(folder)) {
      return folder;
    }
  }
}

// A session goes on with its own host, model and module.
void adopt_earlier_choices(Request& request, const fs::path& folder) {
  const SessionRecord record = SessionRecord::read(folder);
  if (record.runs.empty()) {
    throw Error(fmt::format("there is no session `{}` to resume in {}", request.resume,
                            folder.parent_path().string()));
  }
  request.module = request.module.empty() ? record.module : request.module;
  request.agent.model = request.agent.model.empty() ? record.model : request.agent.model;
  request.agent.host = request.agent.host.empty() ? record.host : request.agent.host;
}

void log_hook(const Services& services, Value line) {
  if (line["type"].text() == gave_up) {
    services.log(fmt::format("Hook:    the stop went through all the same, after {} tries",
                             most_send_backs));
  } else if (line["type"].text() == "hame.hook" && line["outcome"].text() != "passed") {
    services.log(
        printable(fmt::format("Hook:    {} {} on {}: {}", line["hook"].text(),
                              replaced(line["outcome"].text(), "_", " "), line["event"].text(),
                              fmt::join(split(line["reason"].text(), "\n"), " "))));
  }
}

void print_outcome(const Services& services, const SessionSpec& spec, const HostOutcome& outcome,
                   bool json) {
  const Usage& usage = outcome.usage;
  if (usage.tokens() > 0) {
    services.log(fmt::format("Usage:   {} tokens in ({} of them cached), {} out{}",
                             usage.tokens() - usage.output_tokens, usage.cache_read_tokens,
                             usage.output_tokens,
                             usage.usd ? fmt::format(", ${:.4f}", *usage.usd) : ""));
  }
  if (json) {
    const ValueTable make;
    const Value fields = make.parse(abi::to_wire(outcome));
    print_json(with_members(fields, {{"status", make.string(outcome.failure ? "failed" : "done")},
                                     {"name", make.string(spec.name)},
                                     {"folder", make.string(spec.folder.native())}}));
  } else {
    for (const std::string_view line : lines_of(outcome.answer)) {
      fmt::print("{}\n", printable(replaced(line, "\t", "    ")));
    }
  }
  if (outcome.failure) {
    services.log(
        printable(fmt::format("hame: the session failed ({}): {}", name_of(outcome.failure->cause),
                              fmt::join(split(outcome.failure->message, "\n"), " "))));
  }
}

int run_one(const Services& services, Request request) {
  const fs::path directory = fs::canonical(request.directory);
  const fs::path sessions = directory / ".kapso/sessions";
  request.resume = fs::path(trim(request.resume, "/")).filename();
  if (!request.resume.empty()) {
    adopt_earlier_choices(request, sessions / request.resume);
  }
  request.module = request.module.empty() ? "implementation" : request.module;
  request.prompt = request.prompt == "-" ? read_standard_input() : request.prompt;
  if (trim(request.prompt).empty()) {
    throw UsageError("the prompt is empty; say what the agent is to do");
  }
  const Harness harness = HarnessStore(services).open(request.reference);
  for (const Need& need : expect_ready(harness, {request.module})) {
    services.log(report_line(need));
  }
  const Agent agent = choose_agent(services, request.agent);
  expect_supported(agent, harness, request.module);
  const fs::path folder = request.resume.empty() ? new_session_folder(sessions, request.module)
                                                 : sessions / request.resume;
  const SessionSpec spec{folder.filename(),     request.module,      harness, directory, folder,
                         folder / "out/output", 60 * request.minutes};
  services.log("Harness: " + describe(harness.identity));
  services.log(fmt::format("Session: {} on {}, {}, in {}", spec.name, agent.host.name,
                           agent.confined ? "confined" : "unconfined", folder.string()));
  if (const auto events = unfired_events(agent, spec); !events.empty()) {
    services.log(fmt::format("warning: {} has no {} event, so those hooks will not run",
                             agent.host.name, fmt::join(events, " or ")));
  }
  const fs::path stream = folder / "stream.jsonl";
  size_t earlier_records = 0;
  if (fs::exists(stream)) {
    for_each_record(stream, [&](Value) { ++earlier_records; });
  }
  const HostOutcome outcome = run_session(services, agent, spec, request.prompt);
  for_each_record(stream, [&, number = size_t{0}](Value line) mutable {
    if (++number > earlier_records) {
      log_hook(services, line);
    }
  });
  print_outcome(services, spec, outcome, request.json);
  return outcome.failure ? HAME_FAILED : HAME_OK;
}

struct RunCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame harness run");
    Request request;
    app.add_option("REF", request.reference, "The harness")->required();
    app.add_option("PROMPT", request.prompt, "What the agent is to do; - reads it from stdin")
        ->required();
    app.add_option("--module", request.module,
                   "Whose page, skills and hooks to stage (implementation)")
        ->check(CLI::IsMember(std::vector<std::string>(module_names.begin(), module_names.end())));
    add_agent_flags(app, request.agent);
    app.add_option("--dir", request.directory, "Where the agent works (.)")
        ->check(CLI::ExistingDirectory);
    app.add_option("--minutes", request.minutes, "The deadline (30)")
        ->check(CLI::PositiveNumber.description(""));
    app.add_option("--resume", request.resume, "Continue this session of the directory")
        ->type_name("SESSION");
    add_json_flag(app, request.json);
    int code = HAME_OK;
    app.callback([&] { code = run_one(services, request); });
    run_command_line(app, arguments.subspan(1));
    return code;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::RunCommand, "harness-run", hame::summary);
