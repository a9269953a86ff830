// Settles what is left to a model. Besides the questions that the procedure already has, that is
// each write which some successful episode would reach and does not make.
#include <hame/behavior/procedure_codec.hpp>
#include <hame/behavior/replay.hpp>
#include <hame/value/json.hpp>

#include "questions.hpp"

namespace hame::residualize {
namespace {

std::set<std::string> wrong_writes(const PassContext& pass, const Procedure& procedure) {
  const Corpus corpus = Corpus::of(pass);
  const Replayer replayer(procedure, corpus);
  std::set<std::string> ids;
  for (const uint32_t index : episodes_that(Outcome::succeeded, pass)) {
    if (const Node* write = replayer.replay(corpus.episodes[index]).wrong_write) {
      ids.insert(write->id);
    }
  }
  return ids;
}

// The write, behind a question whether to make it.
Node gated(Node write, Procedure& procedure) {
  const Values make = procedure.values;
  const Action& action = *write.as<Action>();
  Expression arguments{Op::object};
  for (const Argument& argument : action.arguments) {
    arguments.operands.insert(arguments.operands.end(),
                              {constant(make.string(argument.name)), argument.value});
  }
  const Slot proposal = procedure.names.slot(procedure.names.unused("proposed_arguments"));
  const Slot answer = procedure.names.slot(procedure.names.unused("proceed"));
  const std::string id = procedure.names[answer] + "_question";
  procedure.signatures[id] = {.output = answer,
                              .schema = make.parse(R"({"type":"boolean"})"),
                              .purpose = Purpose{Purpose::Type::proceed, action.tool}};
  const Node refusal{Branch{{{Op::neq, {ref(answer), constant(make.boolean(true))}}}},
                     {Node{Handoff{"the model advised against " + action.tool}}, Node{}}};
  return {Sequence{}, {Node{Set{proposal, arguments}}, Node{Ask{id}}, refusal, std::move(write)}};
}

struct Residualize {
  static constexpr auto needs =
      names(Episode::artifact, Call::artifact, Message::artifact, procedure_artifact);
  static constexpr auto makes = names(procedure_artifact);

  static void run(const PassContext& pass) {
    Procedure procedure = read_procedure(pass.json(procedure_artifact));
    std::set<std::string> already_gated;
    // Each round gates a write or removes a gated one, so this ends.
    for (;;) {
      assign_ids(procedure);
      write_questions(procedure);
      const std::set<std::string> wrong = wrong_writes(pass, procedure);
      if (wrong.empty()) {
        break;
      }
      std::vector<Node*> writes;
      for_each_node(procedure.root, [&](Node& node) {
        if (wrong.contains(node.id)) {
          writes.push_back(&node);
        }
      });
      // Innermost first, since replacing a node moves those inside it.
      for (Node* write : writes | std::views::reverse) {
        const bool is_new = already_gated.insert(write->id).second;
        *write = is_new ? gated(std::move(*write), procedure)
                        : Node{Handoff{"the episodes disagree about this write"}};
      }
    }
    pass.write(procedure_artifact, to_pretty_json(to_value(procedure)));
  }
};

}  // namespace
}  // namespace hame::residualize

HAME_PASS(hame::residualize::Residualize, "residualize",
          "Write typed questions for what is left to a model");
