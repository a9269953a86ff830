// Replays whole episodes through the real interpreter, and reports what the procedure does.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/trace/grades.hpp>
#include <hame/value/json.hpp>

#include "evidence.hpp"

namespace hame::verify {
namespace {

class Reporter {
 public:
  explicit Reporter(const PassContext& pass)
      : pass_(pass),
        make_(pass.values()),
        procedure_(read_procedure(pass.json(procedure_artifact))) {
    assign_ids(procedure_);
    evidence_ = gather_evidence(pass, procedure_);
    for_each_node(procedure_.root, [&](const Node& node) { add(node); });
  }

  Value report() const {
    return make_.object({
        {"name", pass_.json(settings_artifact)["name"]},
        {"verification", verification()},
        {"stats", stats()},
        {"required_capabilities", make_.strings(tools_of(procedure_))},
        {"taken_for_writes", make_.strings(writes())},
        {"left_to_model", make_.array(residue_)},
        {"steps", make_.array(steps_)},
    });
  }

 private:
  Value count(size_t number) const { return make_.number(number); }

  Value ratio(size_t part, size_t whole) const {
    constexpr double places = 10'000;
    return make_.number(
        whole == 0 ? 0
                   : std::round(places * static_cast<double>(part) / static_cast<double>(whole)) /
                         places);
  }

  std::set<std::string_view> writes() const {
    std::set<ValueId> seen;
    std::set<std::string_view> names;
    for (const Call& call : pass_.rows<Call>()) {
      if (call.effect == Effect::write && seen.insert(call.tool).second) {
        names.insert(make_[call.tool].text());
      }
    }
    return names;
  }

  std::string_view status() const {
    if (evidence_.wrong_writes > 0) {
      return "failed";
    }
    return evidence_.checks > 0 ? "passed" : "unchecked";
  }

  void add(const Node& node) {
    const NodeEvidence own = evidence_.nodes[&node];
    const auto* action = node.as<Action>();
    const bool is_residual =
        node.as<Ask>() || (node.as<Handoff>() && (own.episodes > 0 || &node == &procedure_.root));
    const bool is_decision = action || node.as<Branch>() || node.as<ForEach>() ||
                             node.as<Repeat>() || node.as<Select>() || node.as<Guard>() ||
                             node.as<GuardCall>() || node.as<Check>();
    deterministic_ += is_decision ? 1 : 0;
    if (is_residual) {
      residue_.push_back(make_.object({{"node_id", make_.string(node.id)},
                                       {"type", make_.string(type_of(node, procedure_))},
                                       {"what", make_.string(describe_residue(node))},
                                       {"episodes", count(own.episodes)}}));
    }
    if (is_residual || is_decision) {
      steps_.push_back(step(node, own));
    }
    for (const Argument& argument :
         action ? std::span(action->arguments) : std::span<const Argument>()) {
      exact_refs_ += is_dataflow(argument.value) ? 1 : 0;
    }
  }

  // Whether the value comes from a result, and not just from an input or a model.
  bool is_dataflow(const Expression& value) const {
    bool found = false;
    for_each_slot(value, [&](Slot slot) {
      const auto is_answer = [&](const auto& entry) { return entry.second.output == slot; };
      found = found || (!std::ranges::contains(procedure_.inputs, slot, &Input::slot) &&
                        std::ranges::none_of(procedure_.signatures, is_answer));
    });
    return found;
  }

  std::string describe_residue(const Node& node) const {
    if (const auto* handoff = node.as<Handoff>()) {
      return "the rest: " + handoff->reason;
    }
    const Signature& signature = procedure_.signatures.at(node.as<Ask>()->signature);
    const Purpose purpose = signature.purpose.value_or(Purpose{Purpose::Type::recorded});
    switch (purpose.type) {
      case Purpose::Type::next_step:
        return "which tool comes next";
      case Purpose::Type::proceed:
        return "whether to call " + purpose.tool;
      case Purpose::Type::value:
        return fmt::format("`{}` of {}", purpose.argument, purpose.tool);
      case Purpose::Type::recorded:
        return fmt::format("`{}`", procedure_.names[signature.output]);
      default:
        return fmt::format("which row{} to call {} for",
                           purpose.type == Purpose::Type::rows ? "s" : "", purpose.tool);
    }
  }

  Value step(const Node& node, const NodeEvidence& own) const {
    const std::string_view grade = evidence_grade(own.episodes, own.calls - own.matched);
    const bool is_verified = grade != "E0" && own.calls == own.matched && status() == "passed" &&
                             !node.as<Handoff>() && !node.as<Ask>();
    std::string summary = counted(own.episodes, "episode");
    if (own.calls != own.matched) {
      summary += fmt::format(", {} of {} as recorded", own.matched, counted(own.calls, "call"));
    } else if (own.calls > own.episodes) {
      summary += ", " + counted(own.calls, "call");
    }
    return make_.object({{"node_id", make_.string(node.id)},
                         {"evidence_grade", make_.string(is_verified ? "E4" : grade)},
                         {"episodes", count(own.episodes)},
                         {"rationale_summary", make_.string(summary)}});
  }

  Value verification() const {
    return make_.object({
        {"status", make_.string(status())},
        {"structural_ok", make_.boolean(true)},  // or reading the procedure would have thrown
        {"replay_checks", count(evidence_.checks)},
        {"replay_passed", count(evidence_.matched)},
        {"replay_coverage", ratio(evidence_.matched, evidence_.checks)},
        {"wrong_writes", count(evidence_.wrong_writes)},
        {"problems", make_.strings(evidence_.problems)},
        {"episodes", count(evidence_.episodes)},
        {"unlabelled_episodes", count(evidence_.unlabelled)},
        {"successful_episodes", count(evidence_.successful)},
        {"episodes_reproduced", count(evidence_.reproduced)},
        {"episodes_reproduced_without_model", count(evidence_.reproduced_alone)},
        {"commonest_sequence_episodes", count(evidence_.commonest_sequence)},
        {"failed_episodes_reproduced", count(evidence_.failed_reproduced)},
        {"recorded_calls", count(evidence_.recorded_calls)},
        {"calls_without_model", count(evidence_.matched_alone)},
        {"model_questions", count(evidence_.questions)},
    });
  }

  Value stats() const {
    const size_t decisions = deterministic_ + residue_.size();
    std::set<std::string> inputs;
    for (const Input& input : procedure_.inputs) {
      inputs.insert(procedure_.names[input.slot]);
    }
    return make_.object({
        {"meaningful_decisions", count(decisions)},
        {"model_dependent_decisions", count(residue_.size())},
        {"residual_decision_burden", ratio(residue_.size(), decisions)},
        {"deterministic_coverage", ratio(deterministic_, decisions)},
        {"exact_dataflow_refs", count(exact_refs_)},
        {"inputs", make_.strings(inputs)},
        {"replay_coverage", ratio(evidence_.matched, evidence_.checks)},
    });
  }

  const PassContext& pass_;
  Values make_;
  Procedure procedure_;
  Evidence evidence_;
  std::vector<Value> residue_;
  std::vector<Value> steps_;
  size_t deterministic_ = 0;
  size_t exact_refs_ = 0;
};

struct Verify {
  static constexpr auto needs = names(Episode::artifact, Call::artifact, Message::artifact,
                                      procedure_artifact, settings_artifact);
  static constexpr auto makes = names(report_artifact);

  static void run(const PassContext& pass) {
    pass.write(report_artifact, to_pretty_json(Reporter(pass).report()));
  }
};

}  // namespace
}  // namespace hame::verify

HAME_PASS(hame::verify::Verify, "verify",
          "Replay every episode through the interpreter, and report");
