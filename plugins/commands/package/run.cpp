// Runs a procedure against real tools, and perhaps a model.
#include <hame/base/table.hpp>

#include "inputs.hpp"
#include "questions.hpp"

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
  LiveWorld(const Services& services, const Package& package, const RunOptions& options)
      : procedure_(package.procedure),
        has_model_(!options.model.id.empty()),
        questioner_(services, options.model, procedure_),
        services_(services) {
    if (!options.tools.empty()) {
      tools_ = std::make_unique<PythonTools>(services, options.tools, procedure_.values);
    }
    require_bound("TOOLS", package.capabilities(),
                  tools_ ? tools_->tools() : std::set<std::string>(), options.tools);
    require_bound("PREDICATES", predicates_of(procedure_),
                  tools_ ? tools_->predicates() : std::set<std::string>(), options.tools);
  }

  Reply call(const Node& action, Value arguments, const Blackboard&) override {
    const std::string& tool = action.as<Action>()->tool;
    const Values make = procedure_.values;
    Reply reply = aborting_on_error([&] {
      services_.stop_if_cancelled();
      return tools_->call(tool, arguments);
    });
    calls.push_back(make.object({{"tool", make.string(tool)},
                                 {"args", arguments},
                                 {"error", reply.value ? Value() : make.string(reply.reason)}}));
    return reply;
  }

  Reply test(const std::string& predicate, Value arguments) override {
    const Reply reply = aborting_on_error([&] { return tools_->test(predicate, arguments); });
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
    return aborting_on_error([&] {
      return signature.is_react ? questioner_.react(signature, question.max_steps, board, *tools_)
                                : questioner_.predict(signature, board);
    });
  }

  size_t model_calls() const { return questioner_.model_calls(); }

  std::vector<Value> calls;

 private:
  static void require_bound(const char* table, std::set<std::string> needed,
                            const std::set<std::string>& bound, const std::string& file) {
    std::erase_if(needed, [&](const std::string& name) { return bound.contains(name); });
    if (!needed.empty()) {
      const std::string fix = file.empty()
                                  ? fmt::format("pass --tools FILE.py, with them in its {}", table)
                                  : fmt::format("add them to {} in {}", table, file);
      throw Error(
          printable(fmt::format("missing capabilities: {}; {}", fmt::join(needed, ", "), fix)));
    }
  }

  const Procedure& procedure_;
  bool has_model_;
  std::unique_ptr<PythonTools> tools_;
  Questioner questioner_;
  Services services_;
};

struct Outcome {
  Status status = Status::failure;
  std::string reason;
  std::string node;
  std::vector<Values::Field> blackboard;
  std::vector<Value> calls;
  size_t model_calls = 0;
};

Outcome load_and_run(const Services& services, const std::string& path, RunOptions options,
                     Values values) {
  const GivenInputs given = split_inputs(options.inputs);
  const auto given_names = given | std::views::keys;
  const Package package =
      read_package(path, values, std::vector(given_names.begin(), given_names.end()));
  refuse_if_failed(package, path);
  const Procedure& procedure = package.procedure;
  if (options.model.id.empty() && package.manifest["model_id"].is_string()) {
    options.model.id = package.manifest["model_id"].str();
  }
  for (const std::string& name : unread_inputs(given, procedure)) {
    services.log(fmt::format("warning: the procedure does not use the input `{}`", name));
  }
  LiveWorld world(services, package, options);
  Blackboard board(values);
  seed_inputs(given, procedure, board);
  const RunResult result = hame::run(procedure, world, board);
  Outcome outcome{result.status, result.reason,      result.node ? result.node->id : "", {},
                  world.calls,   world.model_calls()};
  for (Slot slot = 0; slot < procedure.names.size(); ++slot) {
    if (board[slot]) {
      outcome.blackboard.emplace_back(values.string(procedure.names[slot]).text(), board[slot]);
    }
  }
  return outcome;
}

void print(const Outcome& outcome, bool json, Values make) {
  constexpr std::array statuses{"success", "failure", "handoff"};
  const char* status = statuses.at(static_cast<size_t>(outcome.status));
  const auto if_any = [&](const std::string& text) {
    return text.empty() ? Value() : make.string(text);
  };
  if (json) {
    print_json(make.object({{"status", make.string(status)},
                            {"reason", if_any(outcome.reason)},
                            {"node", if_any(outcome.node)},
                            {"blackboard", make.object(outcome.blackboard)},
                            {"calls", make.array(outcome.calls)},
                            {"model_calls", make.number(outcome.model_calls)}}));
    return;
  }
  fmt::print("Calls:{}\n", outcome.calls.empty() ? " none" : "");
  for (const Value call : outcome.calls) {
    fmt::print("  {}\n",
               printable(fmt::format("{} {}{}{}", call["tool"].text(), to_json(call["args"]),
                                     call["error"] ? "  failed: " : "", call["error"].text())));
  }
  TableRows rows;
  for (const auto& [name, value] : outcome.blackboard) {
    rows.push_back({std::string(name), to_json(value)});
  }
  fmt::print("Blackboard:{}\n", rows.empty() ? " empty" : "");
  print_table(rows, "  ");
  fmt::print("Status: {}{}{}\n", status, outcome.reason.empty() ? "" : ": ",
             printable(outcome.reason));
}

}  // namespace

int run(const Services& services, const std::string& path, const RunOptions& options, bool json) {
  const ValueTable table;
  Outcome outcome;
  try {
    outcome = load_and_run(services, path, options, table);
  } catch (const Error& refusal) {
    // A script gets the same shape of answer whether or not the run could start.
    if (!json || refusal.code == HAME_USAGE) {
      throw;
    }
    outcome.reason = refusal.what();
    services.log("hame: " + outcome.reason);
  }
  print(outcome, json, table);
  return outcome.status == Status::success ? HAME_OK : HAME_FAILED;
}

}  // namespace hame::package
