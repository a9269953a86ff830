#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/run/inputs.hpp>
#include <hame/run/questions.hpp>

namespace hame::package {
namespace {

class LiveWorld : public World {
 public:
  LiveWorld(const Package& package, const RunOptions& options, Recording& recording,
            Allowance& allowance)
      : procedure_(package.procedure),
        has_model_(!options.model.id.empty()),
        tools_(allowance.services(), package, options, recording, allowance),
        questioner_(allowance.services(), options.model, procedure_,
                    [&allowance] { allowance.spend_model_call(); }),
        allowance_(allowance),
        recording_(recording) {}

  // A loop need make no call.
  void enter(const Node&) override { allowance_.services().stop_if_cancelled(); }

  Reply call(const Node& action, Value arguments, const Blackboard&) override {
    return aborting_on_error([&] { return tools_.call(action.as<Action>()->tool, arguments); });
  }

  Reply test(const std::string& predicate, Value arguments) override {
    const Reply reply = aborting_on_error([&] { return tools_.test(predicate, arguments); });
    // A predicate that raises has not said no, so nothing may carry on as if it had.
    if (!reply.value) {
      return Reply::abort(fmt::format("the predicate {} failed: {}", predicate, reply.reason));
    }
    return reply.value.is_true()
               ? reply
               : Reply::failure(fmt::format("the predicate {} does not hold", predicate));
  }

  Reply ask(const Node& node, const Blackboard& board) override {
    const Ask& question = *node.as<Ask>();
    const Signature& signature = procedure_.signatures.at(question.signature);
    if (!has_model_) {
      const std::string reason =
          fmt::format("`{}` takes a model; pass --model ID", procedure_.names[signature.output]);
      return signature.purpose ? Reply::handoff(reason) : Reply::abort(reason);
    }
    Reply reply = aborting_on_error([&] {
      return signature.is_react ? questioner_.react(signature, question.max_steps, board, tools_)
                                : questioner_.predict(signature, board);
    });
    if (reply.value) {
      recording_.decide(signature, procedure_.names[signature.output], reply.value);
    }
    return reply;
  }

  size_t model_calls() const { return questioner_.model_calls(); }

  const std::vector<Value>& calls() const { return tools_.calls(); }

 private:
  const Procedure& procedure_;
  bool has_model_;
  Toolbox tools_;
  Questioner questioner_;
  Allowance& allowance_;
  Recording& recording_;
};

std::vector<Values::Field> filled_slots(const Procedure& procedure, const Blackboard& board) {
  std::vector<Values::Field> fields;
  for (Slot slot = 0; slot < procedure.names.size(); ++slot) {
    if (board[slot]) {
      fields.emplace_back(procedure.values.string(procedure.names[slot]).text(), board[slot]);
    }
  }
  return fields;
}

}  // namespace

const char* name_of(Status status) {
  return std::array{"success", "failure", "handoff"}.at(static_cast<size_t>(status));
}

Outcome run_package(const Services& services, const std::string& path, RunOptions options,
                    Values values) {
  const GivenInputs& given = options.inputs;
  const auto given_names = given | std::views::keys;
  const Package package =
      read_package(path, values, std::vector(given_names.begin(), given_names.end()));
  expect_fit_to_use(services, package, path, options.require_trusted);
  const Procedure& procedure = package.procedure;
  if (options.model.id.empty() && package.manifest["model_id"].is_string()) {
    options.model.id = package.manifest["model_id"].str();
  }
  for (const std::string& name : unread_inputs(given, procedure)) {
    services.log(fmt::format("warning: the procedure does not use the input `{}`", name));
  }
  if (options.dry_run && !options.capture.empty()) {
    throw UsageError("a dry run is no episode; leave out --capture or --dry-run");
  }
  Recording recording(services, options);
  Allowance allowance(services, options.budget);
  LiveWorld world = [&] {
    try {
      return LiveWorld(package, options, recording, allowance);
    } catch (const Error&) {
      if (allowance.is_late()) {
        throw Error(allowance.lateness());
      }
      throw;
    }
  }();
  Blackboard board(values);
  seed_inputs(given, procedure, board);
  recording.start(package.manifest["name"], values.object(filled_slots(procedure, board)));
  RunResult result{Status::failure};
  abi::guarded(abi::sink_into(result.reason),
               [&] { result = hame::run(procedure, world, board); });
  if (result.status != Status::success && allowance.is_late()) {
    result = {Status::failure, allowance.lateness(), result.node};
  }
  recording.finish(values.string(name_of(result.status)));
  return {result.status,
          result.reason,
          result.node ? result.node->id : "",
          filled_slots(procedure, board),
          world.calls(),
          world.model_calls(),
          recording.episode()};
}

Value to_value(const Outcome& outcome, Values make) {
  const auto if_any = [&](const std::string& text) {
    return text.empty() ? Value() : make.string(text);
  };
  return make.object({{"status", make.string(name_of(outcome.status))},
                      {"reason", if_any(outcome.reason)},
                      {"node", if_any(outcome.node)},
                      {"blackboard", make.object(outcome.blackboard)},
                      {"calls", make.array(outcome.calls)},
                      {"model_calls", make.number(outcome.model_calls)},
                      {"episode_id", if_any(outcome.episode)}});
}

}  // namespace hame::package
