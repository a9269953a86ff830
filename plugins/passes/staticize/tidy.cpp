#include "tidy.hpp"

#include "arguments.hpp"

namespace hame::staticize {
namespace {

LoopScope* scope_of(Node& node) {
  if (auto* each = node.as<ForEach>()) {
    return &each->scope;
  }
  return node.as<Repeat>() ? &node.as<Repeat>()->scope : nullptr;
}

bool is_open_question(const Signature& signature) {
  return signature.purpose && !signature.purpose->rows;
}

// Drops the lists that no later step reads, and returns the slots that are read.
std::set<Slot> drop_unread_lists(Procedure& procedure) {
  std::set<Slot> read;
  for_each_node(procedure.root, [&](const Node& node) {
    std::ranges::copy(slots_read(node, procedure), std::inserter(read, read.end()));
  });
  // A question that is not about rows is shown what the first call of each earlier loop gave.
  std::set<Slot> gathered;
  for_each_node(procedure.root, [&](Node& node) {
    if (const LoopScope* scope = scope_of(node); scope && !scope->collect.empty()) {
      gathered.insert(scope->collect.front().first);
    } else if (const auto* ask = node.as<Ask>();
               ask && is_open_question(procedure.signatures.at(ask->signature))) {
      read.merge(gathered);
    }
  });
  // An outer loop is visited first, and may be what reads an inner loop's list.
  for_each_node(procedure.root, [&](Node& node) {
    if (LoopScope* scope = scope_of(node)) {
      std::erase_if(scope->collect,
                    [&](const auto& entry) { return !read.contains(entry.first); });
      std::ranges::copy(scope->collect | std::views::values, std::inserter(read, read.end()));
    }
  });
  return read;
}

// A round must not see what an earlier one left. What a `set` advances is meant to carry over.
void declare_locals(Procedure& procedure) {
  for_each_node(procedure.root, [&](Node& loop) {
    if (LoopScope* scope = scope_of(loop)) {
      std::set<Slot> locals;
      for_each_node(loop.children[0], [&](const Node& node) {
        std::ranges::copy(slots_set(node, procedure), std::inserter(locals, locals.end()));
      });
      scope->locals.assign(locals.begin(), locals.end());
    }
  });
}

// The slots that every run reads, so far as it gets.
void add_always_read(const Node& node, const Procedure& procedure, std::set<Slot>& slots) {
  const auto add = [&](const Expression& expression) {
    for_each_slot(expression, [&](Slot slot) { slots.insert(slot); });
  };
  if (const auto* action = node.as<Action>()) {
    for (const Argument& argument : action->arguments) {
      if (!argument.optional) {
        add(argument.value);
      }
    }
  } else if (node.as<Sequence>() || node.as<Repeat>()) {
    for (const Node& child : node.children) {
      add_always_read(child, procedure, slots);
    }
  } else if (!node.as<Branch>()) {
    std::ranges::copy(slots_read(node, procedure), std::inserter(slots, slots.end()));
  }
}

// A missing input would look like a value that fails a condition, so such an input is required.
void add_compared(const Expression& condition, std::set<Slot>& slots) {
  if (condition.op == Op::ref) {
    slots.insert(condition.path.root);
  }
  for (const Expression& operand : condition.operands) {
    if (condition.op != Op::exists) {
      add_compared(operand, slots);
    }
  }
}

void settle_inputs(Draft& draft, const std::set<Slot>& read) {
  Procedure& procedure = draft.procedure;
  std::set<Slot> needed;
  std::set<Slot> compared;
  add_always_read(procedure.root, procedure, needed);
  for_each_node(procedure.root, [&](const Node& node) {
    if (const auto* branch = node.as<Branch>()) {
      std::ranges::for_each(branch->conditions, [&](const Expression& condition) {
        add_compared(condition, compared);
      });
    } else if (const auto* guard = node.as<Guard>()) {
      add_compared(guard->condition, compared);
    }
  });
  // A question is shown the episode's own inputs, so those stay if there is one.
  std::erase_if(procedure.inputs, [&](const Input& input) {
    return !read.contains(input.slot) && (procedure.signatures.empty() || !input.tool.empty());
  });
  for (Input& input : procedure.inputs) {
    std::vector<Value> seen;
    seen.reserve(draft.roots.size());
    for (const Walk& root : draft.roots) {
      seen.push_back(root.board[input.slot]);
    }
    input.type = common_type(seen);
    const bool is_always_given = !std::ranges::contains(seen, Value());
    input.required = !input.fallback && (needed.contains(input.slot) ||
                                         (is_always_given && compared.contains(input.slot)));
  }
}

}  // namespace

void tidy(Draft& draft) {
  Procedure& procedure = draft.procedure;
  std::set<std::string> asked;
  for_each_node(procedure.root, [&](const Node& node) {
    if (const auto* ask = node.as<Ask>()) {
      asked.insert(ask->signature);
    }
  });
  std::erase_if(procedure.signatures,
                [&](const auto& entry) { return !asked.contains(entry.first); });
  std::set<Slot> used = drop_unread_lists(procedure);
  declare_locals(procedure);
  settle_inputs(draft, used);
  for_each_node(procedure.root, [&](const Node& node) {
    std::ranges::copy(slots_set(node, procedure), std::inserter(used, used.end()));
  });
  for (const Input& input : procedure.inputs) {
    used.insert(input.slot);
  }
  draft.name_slots(used);
  assign_ids(procedure);
}

}  // namespace hame::staticize
