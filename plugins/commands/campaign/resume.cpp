
#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/harness/report.hpp>
#include <hame/harness/store.hpp>

#include "brief.hpp"
#include "budget.hpp"
#include "crew.hpp"
#include "pinned.hpp"
#include "request.hpp"

namespace hame::campaign {
namespace {

// Scores are comparable only within one task.
void expect_same_task(const BuildRequest& request, const Launch& launch) {
  const auto expect = [](bool is_same, std::string_view flag) {
    if (!is_same) {
      throw Error(
          fmt::format("{} differs from the launch's, and a resume cannot change it; leave it "
                      "out, or start a new campaign",
                      flag));
    }
  };
  for (const auto& [flag, given, recorded] :
       {std::tuple{"--repo", request.repo, launch.repo},
        {"--evaluation", request.evaluation, launch.evaluation},
        {"--data", request.data, launch.data},
        {"--holdout", request.holdout, launch.holdout}}) {
    expect(given.empty() || fs::canonical(given) == recorded, flag);
  }
  expect(request.brief.empty() || read_brief(request.brief).brief.text == launch.brief.text,
         "--brief");
  expect(request.evaluate.empty() || request.evaluate == launch.evaluate, "--evaluate");
  expect(request.runner.empty() || request.runner == launch.runner, "--runner");
  expect(request.experience.empty() || std::ranges::equal(request.experience, launch.experience,
                                                          {}, {}, &BankPin::reference),
         "--experience");
  expect(request.maximize.value_or(launch.maximize) == launch.maximize, "the direction");
  expect(request.seed.value_or(launch.seed) == launch.seed, "--seed");
}

Harness reopen_harness(const Services& services, const std::string& given, const Launch& launch) {
  if (!launch.harness) {
    if (!given.empty()) {
      throw Error(
          "this campaign was launched without a harness, and a resume cannot add one; start "
          "a new campaign");
    }
    return {};
  }
  const HarnessIdentity& recorded = *launch.harness;
  Harness harness;
  try {
    harness = HarnessStore(services).open(given.empty() ? recorded.source : given);
  } catch (const Error& error) {
    throw Error(
        fmt::format("this campaign needs the harness {}, and none is loaded; pass --harness "
                    "with where it is now ({})",
                    describe(recorded), error.what()));
  }
  if (const std::string& source = harness.identity.source;
      harness.identity.hash != recorded.hash) {
    throw Error(fmt::format(
        "the harness {} has changed since the launch:\n  was      {}\n  now      {}\n{}"
        "To get the recorded content back, {}. Or start a new campaign.",
        recorded.name, recorded.hash, harness.identity.hash,
        list_differences(launch.harness_files, harness.files),
        source.starts_with('/')
            ? fmt::format("undo those in {}, as with `git checkout`", source)
            : fmt::format(
                  "run `hame harness remove {}`, then `hame harness add` with the revision "
                  "that it had, and pass that as --harness",
                  source)));
  }
  return harness;
}

void expect_same_plugins(const Services& services, const Launch& launch) {
  const auto paths = plugin_paths(services);
  for (const auto& [id, pin] : launch.plugins) {
    const auto found = paths.find(id);
    if (found == paths.end() || sha256_of_file(found->second) != pin.hash) {
      throw Error(
          fmt::format("the campaign ran with the plugin {}, which {}; put it back, pass --plugin "
                      "with a copy, or pass --accept-plugins to go on with what is here",
                      pin.path, fs::exists(pin.path) ? "has changed" : "is missing"));
    }
  }
}

}  // namespace

Plan plan_resume(const Services& services, const BuildRequest& request, const Layout& layout,
                 const Launch& recorded) {
  expect_same_task(request, recorded);
  if (!request.accept_plugins) {
    expect_same_plugins(services, recorded);
  }
  // A user who has mended the evaluator would expect the mended one to run.
  if (const std::string path = recorded.evaluation.empty()
                                   ? ""
                                   : Pinned(layout, evaluation_name).find_change_in_source();
      !path.empty()) {
    const std::string news = printable(fmt::format(
        "{} has changed since the launch, and this campaign keeps its own copy", path));
    if (!request.evaluation.empty()) {
      throw Error(news + "; leave out --evaluation, or start a new campaign");
    }
    services.log("warning: " + news);
  }
  Plan plan{recorded};
  apply_flags(request, plan.launch);
  plan.launch.budget = merge_budgets({request.budget, recorded.budget});
  Harness harness = reopen_harness(services, request.harness, recorded);
  return_to_launch_directory(recorded);
  adopt_harness(services, std::move(harness), plan);
  return plan;
}

}  // namespace hame::campaign
