#include <fmt/format.h>

#include <hame/run/inputs.hpp>
#include <hame/run/questions.hpp>

namespace hame::package {
namespace {

// A fault outside the procedure ends the run, but the state so far is still reported.
template <class Work>
Reply aborting_on_error(Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return Reply::abort(error.what());
  }
}

class LiveWorld : public World {
 public:
  LiveWorld(const Services& services, const Package& package, const RunOptions& options,
            Recording& recording)
      : procedure_(package.procedure),
        has_model_(!options.model.id.empty()),
        tools_(services, package, options, recording),
        questioner_(services, options.model, procedure_),
        services_(services),
        recording_(recording) {}

  Reply call(const Node& action, Value arguments, const Blackboard&) override {
    const std::string& tool = action.as<Action>()->tool;
    const Values make = procedure_.values;
    Reply reply = aborting_on_error([&] {
      services_.stop_if_cancelled();
      return tools_.call(tool, arguments);
    });
    calls.push_back(make.object({{"tool", make.string(tool)},
                                 {"args", arguments},
                                 {"error", reply.value ? Value() : make.string(reply.reason)}}));
    return reply;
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

  std::vector<Value> calls;

 private:
  const Procedure& procedure_;
  bool has_model_;
  Toolbox tools_;
  Questioner questioner_;
  Services services_;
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
  const GivenInputs given = split_inputs(options.inputs);
  const auto given_names = given | std::views::keys;
  const Package package =
      read_package(path, values, std::vector(given_names.begin(), given_names.end()));
  package.refuse_if_failed(path);
  const Procedure& procedure = package.procedure;
  if (options.model.id.empty() && package.manifest["model_id"].is_string()) {
    options.model.id = package.manifest["model_id"].str();
  }
  for (const std::string& name : unread_inputs(given, procedure)) {
    services.log(fmt::format("warning: the procedure does not use the input `{}`", name));
  }
  Recording recording(services, options);
  LiveWorld world(services, package, options, recording);
  Blackboard board(values);
  seed_inputs(given, procedure, board);
  recording.start(package.manifest["name"], values.object(filled_slots(procedure, board)));
  const RunResult result = hame::run(procedure, world, board);
  recording.finish(values.string(name_of(result.status)));
  return {result.status,
          result.reason,
          result.node ? result.node->id : "",
          filled_slots(procedure, board),
          world.calls,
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
