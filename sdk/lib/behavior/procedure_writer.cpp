#include <hame/behavior/procedure_codec.hpp>

namespace hame {
namespace {

using Fields = std::vector<Values::Field>;

// What is empty, false or absent becomes a missing value, and so is left out.
class Writer {
 public:
  explicit Writer(const Procedure& procedure) : procedure_(procedure), make_(procedure.values) {}

  Value write() const {
    return make_.object({
        {"root", node(procedure_.root)},
        {"signatures",
         make_.array_of(procedure_.signatures,
                        [&](const auto& entry) { return signature(entry.first, entry.second); })},
        {"inputs",
         make_.array_of(procedure_.inputs, [&](const Input& each) { return input(each); })},
    });
  }

 private:
  Value text(std::string_view value) const {
    return value.empty() ? Value() : make_.string(value);
  }
  Value flag(bool value) const { return value ? make_.boolean(true) : Value(); }
  Value name(Slot slot) const {
    return slot == no_slot ? Value() : make_.string(procedure_.names[slot]);
  }
  static Value unless_empty(Value container) { return container.size() > 0 ? container : Value(); }

  Value expression(const std::optional<Expression>& value) const {
    return value ? to_value(*value, procedure_.names, make_) : Value();
  }

  Value child(const Node& parent, size_t index) const {
    if (index >= parent.children.size()) {
      return {};
    }
    const Node& found = parent.children[index];
    return (parent.as<Branch>() || parent.as<Action>()) && found.as<Sequence>() &&
                   found.children.empty()
               ? Value()
               : node(found);
  }

  Value node(const Node& written) const {
    Fields fields{{"type", text(type_of(written, procedure_))}, {"id", text(written.id)}};
    const Fields own =
        std::visit([&](const auto& detail) { return fields_of(detail, written); }, written.detail);
    fields.insert(fields.end(), own.begin(), own.end());
    return make_.object(fields);
  }

  Fields steps(const Node& parent) const {
    return {{"children",
             make_.array_of(parent.children, [&](const Node& each) { return node(each); })}};
  }

  Fields loop(Fields fields, const LoopScope& scope, const Node& parent) const {
    Fields lists;
    for (const auto& [list, gathered] : scope.collect) {
      lists.emplace_back(name(list).text(), name(gathered));
    }
    fields.insert(fields.end(),
                  {{"locals", unless_empty(make_.array_of(scope.locals,
                                                          [&](Slot slot) { return name(slot); }))},
                   {"collect", unless_empty(make_.object(lists))},
                   {"child", child(parent, 0)},
                   {"until", child(parent, 1)},
                   {"next", child(parent, 2)}});
    return fields;
  }

  Value arguments(const std::vector<Argument>& all) const {
    Fields fields;
    for (const Argument& argument : all) {
      const Value value = expression(argument.value);
      fields.emplace_back(argument.name, make_.object({{value.key_at(0).text(), value.at(0)},
                                                       {"optional", flag(argument.optional)}}));
    }
    return unless_empty(make_.object(fields));
  }

  Fields fields_of(const Sequence&, const Node& self) const { return steps(self); }
  Fields fields_of(const Selector&, const Node& self) const { return steps(self); }
  Fields fields_of(const Optional&, const Node& self) const { return {{"child", child(self, 0)}}; }
  Fields fields_of(const Invert&, const Node& self) const { return {{"child", child(self, 0)}}; }
  Fields fields_of(const Guard& guard, const Node&) const {
    return {{"expression", expression(guard.condition)}};
  }
  Fields fields_of(const Check& check, const Node&) const {
    return {{"key", name(check.key)}, {"equals", check.equals}};
  }
  Fields fields_of(const Set& set, const Node&) const {
    return {{"store", name(set.store)}, {"value", expression(set.value)}};
  }
  Fields fields_of(const Handoff& handoff, const Node&) const {
    return {{"reason", text(handoff.reason)}};
  }
  static Fields fields_of(const Done&, const Node&) { return {}; }

  Fields fields_of(const GuardCall& call, const Node&) const {
    return {{"predicate", text(call.predicate)}, {"arguments", arguments(call.arguments)}};
  }

  Fields fields_of(const Ask& ask, const Node&) const {
    return {
        {"signature", text(ask.signature)},
        {"max_steps", ask.max_steps == Ask{}.max_steps ? Value() : make_.number(ask.max_steps)}};
  }

  Fields fields_of(const Repeat& repeat, const Node& self) const {
    return loop({{"max", make_.number(repeat.max)}}, repeat.scope, self);
  }

  Fields fields_of(const ForEach& each, const Node& self) const {
    return loop({{"as", name(each.item)},
                 {"in", expression(each.list)},
                 {"indexes", expression(each.indexes)},
                 {"optional", flag(each.optional)}},
                each.scope, self);
  }

  Fields fields_of(const Action& action, const Node& self) const {
    const Value retry = make_.object(
        {{"when", expression(action.retry_when)}, {"attempts", make_.number(action.attempts)}});
    const Value on_error =
        make_.object({{"when", expression(action.recover_when)}, {"then", child(self, 0)}});
    return {{"tool", text(action.tool)},
            {"arguments", arguments(action.arguments)},
            {"store", name(action.store)},
            {"error_store", name(action.error_store)},
            {"retry", action.attempts > 1 ? retry : Value()},
            {"on_error", unless_empty(on_error)}};
  }

  Fields fields_of(const Branch& branch, const Node& self) const {
    const size_t count = branch.conditions.size();
    const auto one_case = [&](size_t i) {
      return make_.object({{"when", expression(branch.conditions[i])}, {"then", child(self, i)}});
    };
    return {{"cases", make_.array_of(std::views::iota(size_t{0}, count), one_case)},
            {"else", child(self, count)}};
  }

  Fields fields_of(const Select& select, const Node&) const {
    return {{"store", name(select.store)},
            {"take", text(take_names.at(static_cast<size_t>(select.take)))},
            {"from", expression(select.list)},
            {"where", expression(select.where)},
            {"by", expression(select.by)}};
  }

  Value purpose(const Purpose& of) const {
    return make_.object(
        {{"type", text(purpose_names.at(static_cast<size_t>(of.type)))},
         {"tool", text(of.tool)},
         {"argument", text(of.argument)},
         {"rows", expression(of.rows)},
         {"field", text(to_string(Path{no_slot, of.field}, procedure_.names, make_))}});
  }

  Value signature(const std::string& id, const Signature& of) const {
    Fields inputs;
    for (const auto& [shown_as, slot] : of.inputs) {
      inputs.emplace_back(shown_as, make_.object({{"source", name(slot)}}));
    }
    return make_.object(
        {{"format", text("jdsl.signature.v1")},
         {"id", text(id)},
         {"kind", text(of.is_react ? "react" : "predict")},
         {"instruction", text(of.instruction)},
         {"inputs", make_.object(inputs)},
         {"output", make_.object({{"name", name(of.output)}, {"schema", of.schema}})},
         {"tools", unless_empty(make_.strings(of.tools))},
         {"context_policy", unless_empty(make_.object({{"system", text(of.system)}}))},
         {"purpose", of.purpose ? purpose(*of.purpose) : Value()}});
  }

  Value input(const Input& of) const {
    const Value seen = make_.object({{"tool", text(of.tool)},
                                     {"argument", text(of.argument)},
                                     {"occurrence", make_.number(of.occurrence)}});
    return make_.object({{"name", name(of.slot)},
                         {"type", text(of.type)},
                         {"required", make_.boolean(of.required)},
                         {"default", of.fallback},
                         {"seen_in", of.tool.empty() ? Value() : seen}});
  }

  const Procedure& procedure_;
  Values make_;
};

}  // namespace

Value to_value(const Procedure& procedure) {
  return Writer(procedure).write();
}

std::string_view type_of(const Node& node, const Procedure& procedure) {
  const auto* ask = node.as<Ask>();
  return ask && procedure.signatures.at(ask->signature).is_react
             ? "react"
             : node_type_names.at(node.detail.index());
}

}  // namespace hame
