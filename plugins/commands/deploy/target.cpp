#include "target.hpp"

#include <thread>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/harness/front_matter.hpp>
#include <hame/http/client.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/stage/wording.hpp>
#include <hame/value/settings.hpp>
#include <hame/value/table.hpp>

#include "mask.hpp"
#include "port.hpp"

namespace hame::deploy {
namespace {

constexpr const char* script_name = "scripts/deploy.sh";
constexpr double answer_seconds = 120;

double seconds_for(const Services& services, const char* key, double otherwise) {
  const Settings settings(services, "deploy");
  settings.allow_only({"start_seconds", "health_seconds", "call_seconds"});
  return settings.number(key, otherwise);
}

// Returns the body, or throws.
std::string fetch(const Services& services, const HttpRequest& request) {
  HttpResponse response = HttpClient().send(request, [&] { return services.cancelled(); });
  if (!response.fault.empty() || response.status / 100 != 2) {
    throw Error(fmt::format("{} {} {}", request.method, request.url,
                            response.fault.empty() ? fmt::format("gave {}: {}", response.status,
                                                                 clipped(response.body, 2000))
                                                   : "failed: " + response.fault));
  }
  return std::move(response.body);
}

}  // namespace

fs::path find_target(const Harness& harness, const std::string& name) {
  std::map<std::string, fs::path> targets;
  for (const auto& entry : fs::directory_iterator(install_prefix() / "share/hame/targets")) {
    targets[entry.path().filename()] = entry;
  }
  for (const std::string& skill : harness.modules.at("deployment").skills) {
    if (fs::exists(harness.root / "skills" / skill / script_name)) {
      targets[skill] = harness.root / "skills" / skill;
    }
  }
  if (!targets.contains(name)) {
    throw UsageError(fmt::format("there is no target `{}`; there are: {}", name,
                                 fmt::join(targets | std::views::keys, ", ")));
  }
  return targets.at(name);
}

std::string instructions_of(const fs::path& skill, const Harness& harness) {
  const std::string text = is_within(skill, harness.root) && !harness.root.empty()
                               ? harness.skills.at(skill.filename()).text
                               : read_file(skill / "SKILL.md");
  return std::string(trim(FrontMatter::of(text).value_or(FrontMatter(text)).body));
}

Target::Target(const Services& services, Deployment& deployment, Variables values)
    : services_(services), deployment_(deployment), values_(std::move(values)) {}

ProgramResult Target::run(const char* verb, double seconds, std::string_view input) const {
  const Record& record = deployment_.record;
  std::vector<std::string> supervise = global_flags();
  supervise.insert(supervise.begin(), own_program());
  supervise.insert(supervise.end(), {"deploy", deployment_.folder / "../../..", "--deployment",
                                     std::to_string(record.number), "--supervise"});
  std::ranges::transform(supervise, supervise.begin(), shell_word);
  Variables environment = values_;
  environment.merge(Variables{{"HAME_DEPLOYMENT", record.name},
                              {"HAME_STATE", deployment_.state_folder()},
                              {"HAME_PORT", std::to_string(record.port)},
                              {"HAME_VARIABLES", fmt::to_string(fmt::join(record.variables, " "))},
                              {"HAME_SUPERVISE", fmt::to_string(fmt::join(supervise, " "))},
                              {"PLUGIN_ROOT", record.harness_root}});
  for (auto [key, value] : std::vector<std::pair<std::string, std::string>>(
           record.options.begin(), record.options.end())) {
    std::ranges::transform(key, key.begin(), [](char c) {
      return c == '-' ? '_' : static_cast<char>(std::toupper(c));
    });
    environment["HAME_OPTION_" + key] = value;
  }
  environment.merge(current_variables());
  const fs::path script = deployment_.skill() / script_name;
  Program program{{script, verb}, environment, deployment_.app()};
  if (!read_file(script, 2).starts_with("#!") ||
      (fs::status(script).permissions() & fs::perms::owner_exec) == fs::perms::none) {
    program.command.insert(program.command.begin(), "bash");
  }
  // What was started must still be stopped after Ctrl-C.
  program.should_stop = [&] { return verb != std::string_view("stop") && services_.cancelled(); };
  return run_program(program, input, seconds);
}

std::string Target::expect(const char* verb, double seconds, std::string_view input) const {
  ProgramResult result = run(verb, seconds, input);
  if (result.exit_code != 0) {
    throw Error(fmt::format("the target {} failed to {}: {}", deployment_.record.target, verb,
                            result.timed_out
                                ? fmt::format("it took over {} s", seconds)
                                : clipped(trim(masked(result.out + result.err, values_)), 4000)));
  }
  return std::move(result.out);
}

void Target::check() const {
  expect("check", answer_seconds);
  choose_port();
}

void Target::stop() const {
  expect("stop", answer_seconds);
}

std::string Target::logs() const {
  return expect("logs", answer_seconds);
}

std::string Target::call(const std::string& request) const {
  const double seconds = seconds_for(services_, "call_seconds", 300);
  const std::string& url = deployment_.record.url;
  std::string reply =
      url.empty()
          ? expect("call", seconds, request)
          : fetch(
                services_,
                {"POST", url + "/call", {{"content-type", "application/json"}}, request, seconds});
  if (!ValueTable().is_json(reply, 0)) {
    throw Error("the reply is not JSON: " + clipped(reply, 500));
  }
  return reply;
}

std::string Target::health_fault() const {
  constexpr double seconds = 10;
  const std::string& url = deployment_.record.url;
  std::string fault;
  abi::guarded(abi::sink_into(fault), [&] {
    url.empty() ? expect("health", seconds)
                : fetch(services_, {.method = "GET", .url = url + "/health", .seconds = seconds});
  });
  return fault;
}

// It keeps its port if it can, since callers know it.
void Target::choose_port() const {
  Record& record = deployment_.record;
  const auto asked = record.options.find("port");
  const int wanted = asked == record.options.end()
                         ? record.port
                         : static_cast<int>(std::strtol(asked->second.c_str(), nullptr, 10));
  record.port = free_port(wanted);
  if (asked != record.options.end() && std::to_string(record.port) != asked->second) {
    throw Error(fmt::format(
        "the port {} is not free; stop what has it, or pass another as --option port=N",
        printable(asked->second)));
  }
  record.port = record.port == 0 ? free_port(0) : record.port;
}

void Target::await_health() const {
  const double limit = seconds_for(services_, "health_seconds", 120);
  for (const Stopwatch waited;;) {
    const std::string fault = health_fault();
    services_.stop_if_cancelled();
    // Something else may be answering in its place.
    if (!is_up()) {
      throw Error("the service does not stay up");
    }
    if (fault.empty()) {
      return;
    }
    if (waited.seconds() > limit) {
      throw Error(fmt::format("the service was not healthy within {} s: {}", limit, fault));
    }
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(waited.seconds() / 10, 0.02, 2.0)));
  }
}

std::string Target::start_and_prove() {
  Record& record = deployment_.record;
  std::string fault;
  abi::guarded(abi::sink_into(fault), [&] {
    choose_port();
    deployment_.set_state(state::starting);
    const std::string printed = expect("start", seconds_for(services_, "start_seconds", 1800));
    const auto lines = split(printed, "\r\n");
    record.url = !lines.empty() && (lines.back().starts_with("http://") ||
                                    lines.back().starts_with("https://"))
                     ? trim(lines.back(), " /")
                     : "";
    await_health();
    if (record.url == loopback_url(record.port) && listens_everywhere(record.port)) {
      throw Error("the service listens on every address, and must listen only on $HOST");
    }
    record.reply = clipped(masked(call(record.call), values_), 2000);
    record.proven_at = utc_text();
    deployment_.set_state(state::running);
  });
  if (!fault.empty()) {
    std::this_thread::sleep_for(
        std::chrono::milliseconds(200));  // for its last words to be logged
    const std::string log = masked(run("logs", answer_seconds).out, values_);
    fault = masked(fault, values_) +
            (trim(log).empty()
                 ? ""
                 : "\nIts log ends:\n" +
                       as_utf8(trim(log.substr(log.size() - std::min<size_t>(log.size(), 3000)))));
    run("stop", answer_seconds);
    deployment_.set_state(state::failed, fault);
  }
  return fault;
}

bool Target::is_up() const {
  return run("status", answer_seconds).exit_code == 0;
}

std::string Target::present_state() const {
  const std::string& recorded = deployment_.record.state;
  if (recorded == state::adapting || recorded == state::starting) {
    return deployment_.is_busy() ? recorded : "interrupted";
  }
  if (recorded != state::running) {
    return recorded;
  }
  return !is_up() ? "dead" : health_fault().empty() ? recorded : "unhealthy";
}

}  // namespace hame::deploy
