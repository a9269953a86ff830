#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/harness.hpp>
#include <hame/stage.hpp>
#include <hame/value/table.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

// "" if neither the user nor its name says.
std::string module_of(const Subject& subject) {
  const bool is_named_so =
      subject.request.module.empty() && contains(module_names, subject.plugin.name);
  return is_named_so ? subject.plugin.name : subject.request.module;
}

// It has what any module's would.
StageContext sample_context(const Subject& subject) {
  const AttemptFacts start{"start", AttemptState::accepted, true, {}, Score{10, std::nullopt, 1}};
  const AttemptFacts voided{
      "attempt-1", AttemptState::voided, false, {"start", "improve", "Cheat."}};
  return {.module = module_of(subject).empty() ? "ideation" : module_of(subject),
          .seed = 7,
          .objective = "Raise the score.",
          .maximize = true,
          .evaluation_command = "true",
          .has_guidance = true,
          .attempt = {"attempt-2",
                      AttemptState::running,
                      false,
                      {"start", "improve", "Try."},
                      Score{11, std::nullopt, 1}},
          .parent = start,
          .best = start,
          .history = {start, voided},
          .destination = Destination{"local", "Serve it."},
          .output = "/output"};
}

// Reading a step passes over what it does not know, so that later fields can be added.
void expect_known_fields(const Subject& subject, const StageContext& context) {
  const ValueTable table;
  const Value written = table.parse(abi::reply_of([&](hame_sink step, hame_sink error) {
    return subject.table<hame_stage>(HAME_STAGE_INTERFACE)
        .step(abi::borrow(abi::to_wire(context)), step, error);
  }));
  const Value known = table.parse(abi::to_wire(StageStep()));
  for (const auto [key, value] : written.members()) {
    expect(static_cast<bool>(known[key]), fmt::format("a step has no field `{}`", key.text()));
  }
}

void ends_after(const Subject& subject, const StageAnswer& answer) {
  constexpr size_t most_sessions = 32;
  expect(subject.table<hame_stage>(HAME_STAGE_INTERFACE).step, "`step` is NULL");
  const Stage stage(subject.services, subject.plugin.name);
  for (StageContext context = sample_context(subject); context.answers.size() <= most_sessions;
       context.answers.push_back(answer)) {
    const StageStep step = stage.step(context);
    expect(abi::to_wire(step) == abi::to_wire(stage.step(context)),
           "the same context must give the same step, or a resume would differ; use its `seed`");
    expect(fs::is_empty("."), "it writes files");
    expect_known_fields(subject, context);
    if (step.prompt.empty()) {
      expect(!step.proposal || step.proposal->parent == "start",
             "it chose a parent whose `can_be_parent` is false");
      expect(module_of(subject) != "ideation" || step.proposal || !step.failure.empty() ||
                 !step.malformed.empty(),
             "ideation must end with a `proposal`, or a `failure`");
      return;
    }
  }
  throw Error(fmt::format("it asks for over {} sessions", most_sessions));
}

}  // namespace

Checks stage_checks() {
  return {{"it comes to a result",
           [](const Subject& subject) {
             ends_after(subject, {"Move: improve attempt-1\nDone.", "{}"});
           }},
          {"it ends when its sessions fail",
           [](const Subject& subject) { ends_after(subject, {.failure = "it crashed"}); }},
          {"it ends when there is no time",
           [](const Subject& subject) {
             ends_after(subject, {.failure = "no time", .out_of_time = true});
           }},
          {"it survives answers that make no sense", [](const Subject& subject) {
             for (const std::string& text : junk()) {
               ends_after(subject, {text, text});
             }
           }}};
}

}  // namespace hame::plugin
