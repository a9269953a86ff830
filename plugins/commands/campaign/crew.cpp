#include "crew.hpp"

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/followup/recorded.hpp>

namespace hame::campaign {
namespace {

void expect_metered(const Budget& budget, const KnownHost& host) {
  for (const Dial& dial : dials) {
    const bool is_hosts = dial.value == &Budget::usd || dial.value == &Budget::tokens;
    if (is_hosts && budget.*dial.value && !contains(host.facts.meters, dial.name)) {
      throw Error(fmt::format(
          "the host {} does not report {}, so that budget could not be kept; leave it out, and "
          "set "
          "{}--budget-minutes or --budget-experiments",
          host.name, dial.name, contains(host.facts.meters, "tokens") ? "--budget-tokens, " : ""));
    }
  }
}

}  // namespace

Crew hire_crew(const Services& services, Launch& launch) {
  Crew crew;
  std::map<std::vector<std::string>, Agent>
      chosen;  // choosing tries confinement, which takes time
  std::vector<std::string> plugins{"runner-local", "runner-" + launch.runner};
  for (auto& [module, choice] : launch.modules) {
    std::vector<std::string> key = choice.host_options;
    key.insert(key.end(), {choice.host, choice.model});
    if (!chosen.contains(key)) {
      chosen.emplace(key, choose_agent(services, {choice.host, choice.host_options, choice.model,
                                                  !launch.confined}));
    }
    const Agent& agent = chosen.at(key);
    expect_metered(launch.budget, agent.host);
    choice.host = agent.host.name;
    choice.model = agent.model;
    crew.emplace(module, Member{Stage(services, choice.stage), agent});
    plugins.insert(plugins.end(), {"stage-" + choice.stage, "host-" + choice.host});
  }
  const auto paths = plugin_paths(services);
  launch.plugins.clear();
  for (const std::string& id : plugins) {
    if (!launch.plugins.contains(id)) {
      launch.plugins[id] = {paths.at(id), sha256_of_file(paths.at(id))};
    }
  }
  return crew;
}

}  // namespace hame::campaign
