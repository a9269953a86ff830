#include "adapt.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/git/checkout.hpp>
#include <hame/host/references.hpp>
#include <hame/stage/wording.hpp>
#include <hame/value/table.hpp>

#include "supervisor.hpp"
#include "target.hpp"

namespace hame::deploy {
namespace {

using campaign::Attempt;

const Attempt& choose_attempt(const campaign::State& state, const std::string& branch) {
  if (branch.empty() && !state.solution) {
    throw Error(
        "the campaign has delivered nothing yet; let it finish, or pass --branch with an accepted "
        "attempt");
  }
  const Attempt* attempt = state.find(branch.empty() ? state.solution->branch : branch);
  if (!attempt || attempt->state() != AttemptState::accepted) {
    throw Error(
        fmt::format("{}; pass --branch with an attempt that `hame trace` shows as accepted",
                    attempt ? attempt->branch() + " is " + name_of(attempt->state())
                            : "there is no attempt " + printable(branch)));
  }
  return *attempt;
}

// The session must not inherit the values, unless its host or its servers need them.
Variables blanks_for(const Variables& values, const campaign::Followup& followup) {
  const Harness& harness = followup.harness();
  Variables blanks;
  for (const auto& [name, value] : values) {
    if (!contains(followup.agent().host.facts.keys, name)) {
      blanks[name] = "";
    }
  }
  for (const std::string& server : harness.modules.at("deployment").servers) {
    for (const auto& [name, is_required] : variables_of(harness.servers.at(server))) {
      blanks.erase(name);
    }
  }
  return blanks;
}

void copy_solution(const campaign::Layout& layout, const Deployment& deployment) {
  git::Checkout(layout.root, deployment.app()).reset(deployment.record.commit);
  for (const fs::path& folder : shared_folders(layout)) {
    fs::create_directory_symlink(folder.lexically_relative(deployment.app()),
                                 deployment.app() / folder.filename());
  }
}

}  // namespace

Deployment make_deployment(const Services& services, const campaign::CampaignReader& campaign,
                           const Wish& wish) {
  const campaign::Launch& launch = *campaign.state().launch;
  const Attempt& attempt = choose_attempt(campaign.state(), wish.branch);
  const campaign::Followup followup(services, campaign, "deployment", wish.choice);
  const Harness& harness = followup.harness();
  const fs::path skill = find_target(harness, wish.target);
  const auto names = wish.values | std::views::keys;

  // It is laid out under another name, so that every numbered folder has a whole record.
  const fs::path all = deployments_folder(campaign.layout());
  fs::create_directories(all);
  std::optional<File> numbering(std::in_place, all);
  numbering->lock();
  const int number = campaign::next_number(all);
  Deployment deployment{
      all / "draft",
      {.number = number,
       .name = lower(fmt::format("hame-{}-{}", replaced(slug(launch.id), "_", "-"), number)),
       .state = state::adapting,
       .target = wish.target,
       .options = wish.options,
       .variables = {names.begin(), names.end()},
       .branch = attempt.branch(),
       .commit = attempt.work->commit,
       .harness_root = harness.root,
       .confined = followup.agent().confined}};
  if (!harness.root.empty()) {
    deployment.record.harness = harness.identity;
    deployment.record.build_harness =
        launch.harness && launch.harness->hash != harness.identity.hash ? launch.harness
                                                                        : std::nullopt;
  }
  remove_tree(deployment.folder);
  fs::create_directories(deployment.state_folder());
  fs::create_directories(deployment.app());
  fs::copy(skill, deployment.skill(), fs::copy_options::recursive);
  Target target(services, deployment, wish.values);
  target.check();
  copy_solution(campaign.layout(), deployment);
  deployment.save();
  File lock(deployment.folder);
  lock.lock();
  fs::rename(deployment.folder, all / std::to_string(number));
  deployment.folder = all / std::to_string(number);
  numbering.reset();

  StageContext context = followup.context();
  context.attempt = attempt.facts();
  context.destination = {wish.target, instructions_of(skill, harness), wish.options,
                         deployment.record.variables};
  const auto prove = [&](const StageStep& step) {
    const ValueTable table;
    deployment.record.call = table.try_parse(step.call) ? trim(step.call) : "";
    std::string fault = deployment.record.call.empty() ? "the request to prove it with is not JSON"
                                                       : target.start_and_prove();
    if (!fault.empty()) {
      services.stop_if_cancelled();
      services.log(printable("  It does not run: " + one_line(fault, 200)));
      deployment.set_state(state::adapting, fault);
    }
    return fault;
  };
  std::string fault;
  abi::guarded(abi::sink_into(fault), [&] {
    followup.run(context,
                 {number, deployment.app(), shared_folders(campaign.layout()),
                  blanks_for(wish.values, followup)},
                 prove);
  });
  if (deployment.record.state != state::running) {
    deployment.set_state(state::failed, fault.empty() ? deployment.record.failure : fault);
  }
  return deployment;
}

}  // namespace hame::deploy
