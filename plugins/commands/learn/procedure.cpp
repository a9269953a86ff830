#include "procedure.hpp"

#include <fmt/format.h>

#include <hame/archive/package.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/compiler/compiler.hpp>
#include <hame/stage/wording.hpp>
#include <hame/store/store.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "notes.hpp"

namespace hame::learning {
namespace {

// What one session did is no habit.
constexpr size_t fewest_gains = 2;

// The other modules' routines end in a verdict or an idea, which must not be repeated
// unthinkingly.
std::vector<Event> implementation_events(const Compiler& compiler, const Trajectory& trajectory) {
  std::vector<Event> events = compiler.read_capture(trajectory.launch().id);
  std::erase_if(events, [&](const Event& event) {
    return !trajectory.trials().contains(compiler.values()[event.episode].str());
  });
  return events;
}

std::string fault_of(Value report, const Package& package, const std::string& text,
                     const campaign::Layout& layout) {
  const Value checked = report["verification"];
  if (checked["status"].text() != "passed" || checked["calls_without_model"].number() == 0) {
    return "the sessions that gained share no calls that verify";
  }
  const auto is_whole_command = [](const Input& input) {
    return input.argument == "command" && !input.fallback;
  };
  if (std::ranges::any_of(package.procedure.inputs, is_whole_command)) {
    return "the sessions all use the shell, but not for the same commands";
  }
  if (text.contains(layout.root.native())) {
    return "what the sessions share names this campaign's folder, so it would not work in another";
  }
  const auto is_banks = [](const std::string& tool) { return tool.contains("bank_"); };
  return std::ranges::any_of(package.capabilities(), is_banks)
             ? "what the sessions share is their use of the bank"
             : "";
}

}  // namespace

Compiled compile_sessions(const Services& services, const Trajectory& trajectory,
                          const campaign::Layout& layout) {
  std::vector<const Trial*> gains;
  for (const auto& [branch, trial] : trajectory.trials()) {
    if (trial.outcome == Outcome::gain) {
      gains.push_back(&trial);
    }
  }
  if (gains.size() < fewest_gains) {
    return {fmt::format("it takes {} attempts that gained, and there {}", fewest_gains,
                        gains.empty() ? "is none" : "is one")};
  }
  if (!Store(services).find(trajectory.launch().id)) {
    return {fmt::format("the campaign's capture, {}, is not in this machine's store",
                        trajectory.launch().id)};
  }
  const ValueTable table;
  // Habits are for the proxy.
  const Compiler compiler(
      services,
      {.name = "procedure",
       .passes = {stock_passes.begin(), std::ranges::find(stock_passes, "habituate")},
       .pass_options = {"staticize.customers=episodes"}},
      table);
  const std::vector<Event> events = implementation_events(compiler, trajectory);
  if (events.empty()) {
    return {"no implementation session was captured"};
  }
  Artifacts made = compiler.run(events, {report_artifact, package_artifact});
  const Value report = table.parse(made[report_artifact]);
  const Package package = unpack_package(made[package_artifact], table);
  const std::string text = to_json(to_value(package.procedure));
  if (std::string fault = fault_of(report, package, text, layout); !fault.empty()) {
    return {fault};
  }
  // The same procedure from another campaign confirms the same card.
  Compiled compiled{.id = "procedure-" + sha256(text).substr(0, 10),
                    .package = made[package_artifact]};
  compiled.note.text = {
      .kind = "procedure",
      .scope = own_scope(trajectory.launch()),
      .title = one_line(fmt::format("A routine of implementation sessions, with {}",
                                    fmt::join(package.capabilities(), ", ")),
                        200),
      .when = "The task is like this one: " + one_line(trajectory.launch().brief.objective, 400),
      .advice = "Read these steps. If they fit, one call of the card's tool makes them.\n\n" +
                clipped(package.listing(), 3500),
      .package = sha256(compiled.package).substr(0, 12) + ".jdsl"};
  for (const Trial* trial : gains) {
    compiled.note.evidence.push_back(
        trajectory.evidence("confirm", *trial, "The procedure was verified against its session."));
  }
  return compiled;
}

}  // namespace hame::learning
