// `hame deploy`
#include <hame/base/command_line.hpp>
#include <hame/base/table.hpp>
#include <hame/document/element.hpp>
#include <hame/followup/flags.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/harness/needs.hpp>
#include <hame/stage/wording.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "adapt.hpp"
#include "supervisor.hpp"
#include "target.hpp"

namespace hame::deploy {
namespace {

constexpr const char* summary = "Run a campaign's solution as a service";

struct Request {
  std::string folder;
  Wish wish;
  std::vector<std::string> variables;
  std::vector<std::string> options;
  int number = 0;
  bool status = false;
  bool logs = false;
  bool stop = false;
  bool start = false;
  std::optional<std::string> call;
  std::string supervise;
  bool json = false;
};

// The part before any `=`.
std::string key_of(const std::string& text, const char* flag, std::string_view other_characters) {
  std::string key = text.substr(0, text.find('='));
  const auto is_allowed = [&](char c) {
    return is_digit(c) || is_lower(c) || is_upper(c) || other_characters.contains(c);
  };
  if (key.empty() || is_digit(key.front()) || !std::ranges::all_of(key, is_allowed)) {
    throw UsageError(
        fmt::format("{} takes NAME=VALUE, with letters, digits and _ in the name", flag));
  }
  return key;
}

// Those that are given with no value, or are only `needed`, come from the environment or .env.
Variables values_of(const std::vector<std::string>& given, std::vector<std::string> needed) {
  Variables values;
  for (const std::string& text : given) {
    const std::string name = needed.emplace_back(key_of(text, "--env", "_"));
    if (contains(std::array{"HOST", "PORT", "HOME", "PATH", "TMPDIR"}, name) ||
        name.starts_with("HAME_")) {
      throw UsageError(
          fmt::format("the target sets {} itself; for a port, pass --option port=N", name));
    }
    if (text != name) {
      values[name] = text.substr(name.size() + 1);
    }
  }
  Variables around = variables_with_dotenv();
  for (const std::string& name : needed) {
    values.insert(around.extract(name));
    if (!values.contains(name)) {
      throw Error(
          fmt::format("the service needs {0}, and Hame stores no value; put it in .env, or pass "
                      "--env {0}=VALUE",
                      name));
    }
  }
  return values;
}

Deployment& choose(std::vector<Deployment>& all, const Request& request) {
  const auto is_meant = [&](const Deployment& each) {
    return request.number != 0 ? each.record.number == request.number
           : request.start     ? !each.record.proven_at.empty()
                               : each.record.state == state::running ||
                                     (request.stop && each.record.state != state::stopped &&
                                      each.record.state != state::failed);
  };
  const auto found = std::find_if(all.rbegin(), all.rend(), is_meant);
  if (all.empty() || (found == all.rend() && request.number != 0)) {
    throw Error(
        all.empty()
            ? fmt::format("the campaign has no deployment; `hame deploy {}` makes one",
                          shell_word(request.folder))
            : fmt::format("there is no deployment {}; --status lists them", request.number));
  }
  return found == all.rend() ? all.back() : *found;
}

void print_lines(std::string_view text) {
  for (const std::string_view line : lines_of(text)) {
    fmt::print("{}\n", printable(replaced(line, "\t", "    ")));
  }
}

int report(const Deployment& deployment, const Request& request) {
  const Record& record = deployment.record;
  if (request.json) {
    fmt::print("{}\n", status_json(deployment, record.state));
  } else if (record.state == state::running) {
    print_lines(fmt::format(
        "Deployment {} of {} is running on {}{}.\nIt answered its proof call with: {:.200}\n  "
        "hame deploy {} --call {}",
        record.number, record.branch, record.target,
        record.url.empty() ? "" : ", at " + record.url, trim(record.reply),
        shell_word(request.folder),
        record.call.size() > 200 ? "JSON" : shell_word(replaced(record.call, "\n", " "))));
  } else {
    print_lines(fmt::format("Deployment {} {}{}", record.number,
                            record.state == state::failed ? "failed: " : "is stopped.",
                            record.failure));
  }
  return record.state == state::failed ? HAME_FAILED : HAME_OK;
}

void print_status(const Services& services, std::vector<Deployment>& all, const Request& request) {
  std::vector<std::string> entries;
  TableRows rows{{"N", "STATE", "TARGET", "BRANCH", "ADDRESS"}};
  for (Deployment& each : all) {
    if (const Record& record = each.record;
        request.number == 0 || request.number == record.number) {
      const std::string state = Target(services, each).present_state();
      entries.push_back(status_json(each, state));
      rows.push_back({std::to_string(record.number), state, record.target, record.branch,
                      state == state::failed ? one_line(record.failure, 100) : record.url});
    }
  }
  request.json ? fmt::print("{{\"deployments\": [{}]}}\n", fmt::join(entries, ", "))
               : print_table(rows);
}

void call(const Services& services, Deployment& deployment, const std::string& given) {
  const std::string request = given == "-" ? read_standard_input() : given;
  const ValueTable table;
  if (!table.try_parse(without_bom(request))) {
    throw UsageError(
        fmt::format("--call takes JSON, such as {:.300}", shell_word(deployment.record.call)));
  }
  const Target target(services, deployment);
  // Its port may be another program's by now.
  if (deployment.record.state != state::running || !target.is_up()) {
    throw Error(fmt::format("deployment {} is {}; --start starts it, and --logs may say more",
                            deployment.record.number, target.present_state()));
  }
  print_json(table.parse(target.call(std::string(without_bom(request)))));
}

int stop_or_start(const Services& services, const campaign::CampaignReader& campaign,
                  Deployment& deployment, const Request& request) {
  File lock(deployment.folder);
  if (!lock.lock_soon()) {
    throw Error(
        fmt::format("another `hame deploy` is working on deployment {}; wait for it, or stop it",
                    deployment.record.number));
  }
  if (request.stop) {
    Target(services, deployment).stop();
    if (deployment.record.state != state::failed) {
      deployment.set_state(state::stopped);
    }
    report(deployment, request);
    return HAME_OK;
  }
  if (deployment.record.call.empty()) {
    throw Error(fmt::format("deployment {} was never adapted; deploy again without --start",
                            deployment.record.number));
  }
  if (Target(services, deployment).present_state() != state::running ||
      !request.variables.empty()) {
    campaign::return_to_launch_directory(*campaign.state().launch);
    const Variables values = values_of(request.variables, deployment.record.variables);
    const auto names = values | std::views::keys;
    deployment.record.variables.assign(names.begin(), names.end());
    Target target(services, deployment, values);
    target.stop();
    target.start_and_prove();
  }
  return report(deployment, request);
}

int act(const Services& services, Request request, Arguments arguments) {
  const campaign::CampaignReader campaign(request.folder);
  std::vector<Deployment> all = read_deployments(campaign.layout());
  if (!request.supervise.empty()) {
    return request.supervise == "check"
               ? HAME_OK
               : supervise(services, campaign, choose(all, request), request.supervise);
  }
  campaign::adopt_recorded_setup(services, *campaign.state().launch, arguments);
  if (request.status) {
    print_status(services, all, request);
  } else if (request.logs) {
    const std::string log = Target(services, choose(all, request)).logs();
    const ValueTable make;
    request.json ? print_json(make.object({{"log", make.string(as_utf8(log))}}))
                 : print_lines(log);
  } else if (request.call) {
    call(services, choose(all, request), *request.call);
  } else if (request.stop || request.start) {
    return stop_or_start(services, campaign, choose(all, request), request);
  } else {
    for (const std::string& option : request.options) {
      const std::string key = key_of(option, "--option", "_-");
      request.wish.options[lower(key)] = option == key ? "true" : option.substr(key.size() + 1);
    }
    request.wish.values = values_of(request.variables, {});
    return report(make_deployment(services, campaign, request.wish), request);
  }
  return HAME_OK;
}

void add_flags(CLI::App& app, Request& request) {
  app.add_option("DIR", request.folder, "The campaign")->required();
  const std::vector<CLI::Option*> for_a_new_one{
      app.add_option("--target", request.wish.target,
                     "local, docker, or one of the harness's (local)")
          ->type_name("NAME"),
      app.add_option("--branch", request.wish.branch,
                     "An accepted attempt; by default the solution")
          ->type_name("NAME"),
      add_list_flag(app, "--option", request.options, "KEY=VALUE",
                    "For the target, such as port=8080")};
  add_list_flag(app, "--env", request.variables, "NAME[=VALUE]",
                "For the service alone; with no value, from the environment or .env");
  add_followup_flags(app, request.wish.choice);
  add_json_flag(app, request.json);

  app.option_defaults()->group("For one that was made");
  const std::vector<CLI::Option*> actions{
      app.add_flag("--status", request.status, "List them, each with its health"),
      app.add_flag("--logs", request.logs, "Print its log"),
      app.add_flag("--stop", request.stop, "Stop it"),
      app.add_flag("--start", request.start, "Start it again, with no session"),
      app.add_option("--call", request.call, "Send a request, and print the reply; - reads stdin")
          ->type_name("JSON")};
  const CLI::Option* number =
      app.add_option("--deployment", request.number, "By default the latest that fits")
          ->type_name("N");
  app.add_option("--supervise", request.supervise)->group("");
  app.parse_complete_callback([=, &request] {
    const auto is_given = [](const CLI::Option* option) { return !option->empty(); };
    const auto count = std::ranges::count_if(actions, is_given);
    if (request.supervise.empty() &&
        (count > 1 ||
         (count == 1 ? std::ranges::any_of(for_a_new_one, is_given) : is_given(number)))) {
      throw UsageError(
          "either make a deployment, or pass one of --status, --logs, --stop, --start and --call, "
          "perhaps with --deployment");
    }
  });
}

struct DeployCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame deploy");
    Request request;
    add_flags(app, request);
    int code = HAME_OK;
    app.callback([&] { code = act(services, request, arguments); });
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::deploy

HAME_COMMAND(hame::deploy::DeployCommand, "deploy", hame::deploy::summary);
