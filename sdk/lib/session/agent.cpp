#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>
#include <hame/sandbox/sandbox.hpp>
#include <hame/session/agent.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

std::vector<std::string> option_names(const HostFacts& facts) {
  std::vector<std::string> names = facts.options;
  names.emplace_back("model");
  if (!facts.program.empty()) {
    names.emplace_back("program");
  }
  return names;
}

void locate(KnownHost& host) {
  const std::string name =
      host.options.contains("program") ? host.options["program"] : host.facts.program;
  host.program =
      find_program(name.starts_with('~') ? typed_path(name).string() : name).value_or("");
}

KnownHost take_host(std::vector<KnownHost>& hosts, const std::string& name) {
  const auto found = std::ranges::find_if(hosts, [&](const KnownHost& host) {
    return name.empty() ? !host.program.empty() : host.name == name;
  });
  if (found == hosts.end()) {
    std::vector<std::string> names;
    std::ranges::transform(hosts, std::back_inserter(names), &KnownHost::name);
    if (name.empty()) {
      throw Error("no agent CLI is on PATH; `hame doctor` says how to install one");
    }
    throw UsageError(
        fmt::format("there is no host `{}`; there are: {}, and --plugin FILE adds one", name,
                    fmt::join(names, ", ")));
  }
  KnownHost host = *found;
  hosts.erase(found);
  return host;
}

void set_option(KnownHost& host, const std::string& option) {
  const size_t equals = option.find('=');
  const std::vector<std::string> names = option_names(host.facts);
  if (equals == std::string::npos || !contains(names, option.substr(0, equals))) {
    throw UsageError(fmt::format("--host-option takes KEY=VALUE, and the keys of {} are: {}",
                                 host.name, fmt::join(names, ", ")));
  }
  host.options[option.substr(0, equals)] = option.substr(equals + 1);
}

// A host that reads no transcripts of its own may keep a generic log.
const hame_importer* importer_for(const Services& services, const std::string& host) {
  const hame_services& core = *services.table();
  std::string has_none;
  const void* own = core.find(core.self, "host", host.c_str(), HAME_IMPORTER_INTERFACE,
                              abi::sink_into(has_none));
  return own ? static_cast<const hame_importer*>(own)
             : &services.find<hame_importer>("importer", "jsonl", HAME_IMPORTER_INTERFACE);
}

}  // namespace

std::vector<std::string> KnownHost::credentials() const {
  std::vector<std::string> found;
  std::ranges::copy_if(facts.keys, std::back_inserter(found),
                       [](const std::string& key) { return !variable(key).empty(); });
  for (const LoginFile& login : facts.logins) {
    if (fs::exists(login.user)) {
      found.push_back(login.user);
    }
  }
  return found;
}

std::vector<KnownHost> known_hosts(const Services& services) {
  std::vector<KnownHost> hosts;
  for (const PluginInfo& plugin : services.list("host")) {
    const Host adapter(services, plugin.name);
    KnownHost host{plugin.name, plugin.path, adapter, adapter.describe()};
    const Settings settings(services, "hosts." + plugin.name);
    settings.allow_only(option_names(host.facts));
    for (const std::string& key : settings.keys()) {
      host.options[key] = settings.text(key);
    }
    locate(host);
    hosts.push_back(host);
  }
  return hosts;
}

std::string describe(const Agent& agent) {
  const KnownHost& host = agent.host;
  const std::string text = host.name + (agent.model.empty() ? "" : ", model " + agent.model);
  if (host.program.empty()) {
    return text + ", a program that you named; Hame cannot tell what it bills";
  }
  std::vector<std::string> credentials = host.credentials();
  if (credentials.empty()) {
    for (const auto& [name, value] : variables_with_dotenv()) {
      if (contains(host.facts.keys, name) && !value.empty()) {
        credentials.push_back(name + " in .env");
      }
    }
  }
  if (credentials.empty()) {
    return text +
           ", with no login or key that Hame can find; its own settings decide what is billed";
  }
  const std::string& first = credentials.front();
  return fmt::format(
      "{}, billed to the {} {}{}", text, first.starts_with('/') ? "login in" : "key", first,
      credentials.size() == 1
          ? ""
          : fmt::format(" (also found: {})",
                        fmt::join(credentials.begin() + 1, credentials.end(), ", ")));
}

Agent choose_agent(const Services& services, const AgentChoice& choice) {
  std::vector<KnownHost> hosts = known_hosts(services);
  KnownHost host = take_host(
      hosts, choice.host.empty() ? Settings(services, "hosts").text("default") : choice.host);
  for (const std::string& option : choice.options) {
    set_option(host, option);
  }
  locate(host);
  if (host.program.empty() && !host.facts.program.empty()) {
    throw Error(
        host.options.contains("program")
            ? fmt::format("cannot run {}, which the option `program` names",
                          host.options["program"])
            : fmt::format("`{}` is not on PATH; install it with `{}`, or pass --host-option "
                          "program=PATH",
                          host.facts.program, host.facts.install));
  }
  // An adapter refuses here what it cannot run with, before anything is written.
  host.adapter.stage({.program = host.program, .options = host.options});
  if (const auto problem = choice.unconfined ? std::nullopt : sandbox_problem()) {
    throw Error(
        fmt::format("sessions cannot be confined here: {}\n\n{}\n\nOr pass --unconfined, and the "
                    "agent can read and change all that you can.",
                    problem->cause, problem->fix));
  }
  host.importer = importer_for(services, host.name);
  const std::string model = choice.model.empty() ? host.options["model"] : choice.model;
  return {host, hosts, model, !choice.unconfined, Runner(services, "local")};
}

}  // namespace hame
