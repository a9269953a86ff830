#include <algorithm>

#include <hame/base/text.hpp>
#include <hame/behavior/procedure.hpp>
#include <hame/behavior/procedure_codec.hpp>

namespace hame {

std::vector<Slot> slots_read(const Node& node, const Procedure& procedure) {
  std::vector<Slot> slots;
  const auto add = [&](const Expression& expression) {
    for_each_slot(expression, [&](Slot slot) { slots.push_back(slot); });
  };
  const auto add_if_any = [&](const std::optional<Expression>& expression) {
    if (expression) {
      add(*expression);
    }
  };
  const auto add_arguments = [&](const std::vector<Argument>& arguments) {
    for (const Argument& argument : arguments) {
      add(argument.value);
    }
  };
  std::visit(Overloaded{
                 [&](const Action& action) { add_arguments(action.arguments); },
                 [&](const GuardCall& call) { add_arguments(call.arguments); },
                 [&](const Guard& guard) { add(guard.condition); },
                 [&](const Check& check) { slots.push_back(check.key); },
                 [&](const Set& set) { add(set.value); },
                 [&](const Branch& branch) { std::ranges::for_each(branch.conditions, add); },
                 [&](const ForEach& loop) {
                   add(loop.list);
                   add_if_any(loop.indexes);
                 },
                 [&](const Select& select) {
                   add(select.list);
                   add_if_any(select.where);
                   add_if_any(select.by);
                 },
                 [&](const Ask& ask) {
                   for (const auto& [name, slot] : procedure.signatures.at(ask.signature).inputs) {
                     slots.push_back(slot);
                   }
                 },
                 [](const auto&) {},
             },
             node.detail);
  return slots;
}

std::vector<Slot> slots_read_later(const Node& node) {
  std::vector<Slot> slots;
  if (const auto* action = node.as<Action>()) {
    for (const auto& condition : {action->retry_when, action->recover_when}) {
      for_each_slot(condition.value_or(Expression()), [&](Slot slot) { slots.push_back(slot); });
    }
  }
  const auto* each = node.as<ForEach>();
  if (const auto* repeat = node.as<Repeat>(); each || repeat) {
    slots.append_range((each ? each->scope : repeat->scope).collect | std::views::values);
  }
  return slots;
}

std::vector<Slot> all_slots_read(const Node& node, const Procedure& procedure) {
  std::vector<Slot> slots = slots_read(node, procedure);
  slots.append_range(slots_read_later(node));
  return slots;
}

std::vector<Slot> slots_set(const Node& node, const Procedure& procedure) {
  std::vector<Slot> slots;
  const auto add_lists = [&](const LoopScope& scope) {
    for (const auto& [list, gathered] : scope.collect) {
      slots.push_back(list);
    }
  };
  std::visit(Overloaded{
                 [&](const Action& action) { slots = {action.store, action.error_store}; },
                 [&](const Ask& ask) { slots = {procedure.signatures.at(ask.signature).output}; },
                 [&](const Select& select) { slots = {select.store}; },
                 [&](const Set& set) { slots = {set.store}; },
                 [&](const Repeat& loop) { add_lists(loop.scope); },
                 [&](const ForEach& loop) {
                   slots = {loop.item};
                   add_lists(loop.scope);
                 },
                 [](const auto&) {},
             },
             node.detail);
  std::erase(slots, no_slot);
  return slots;
}

std::set<std::string> tools_of(const Procedure& procedure) {
  std::set<std::string> tools;
  for_each_node(procedure.root, [&](const Node& node) {
    if (const auto* action = node.as<Action>()) {
      tools.insert(action->tool);
    }
  });
  for (const auto& [id, signature] : procedure.signatures) {
    tools.insert(signature.tools.begin(), signature.tools.end());
  }
  return tools;
}

std::set<std::string> predicates_of(const Procedure& procedure) {
  std::set<std::string> predicates;
  for_each_node(procedure.root, [&](const Node& node) {
    if (const auto* call = node.as<GuardCall>()) {
      predicates.insert(call->predicate);
    }
  });
  return predicates;
}

void assign_ids(Procedure& procedure) {
  Names ids;
  for_each_node(procedure.root, [&](const Node& node) { ids.slot(node.id); });
  for_each_node(procedure.root, [&](Node& node) {
    if (node.id.empty()) {
      const auto* action = node.as<Action>();
      node.id = ids.unused(action ? slug(action->tool) : std::string(type_of(node, procedure)));
      ids.slot(node.id);
    }
  });
}

}  // namespace hame
