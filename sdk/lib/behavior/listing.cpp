#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/listing.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

bool is_empty(const Node& node) {
  return node.as<Sequence>() && node.children.empty();
}

class Printer {
 public:
  Printer(const Procedure& procedure, const std::map<std::string, std::string>& notes)
      : procedure_(procedure), notes_(notes) {}

  std::string print_root() && {
    print(procedure_.root);
    return std::move(out_);
  }

 private:
  void print(const Node& node) {
    std::visit([&](const auto& detail) { print(detail, node); }, node.detail);
  }

  void line(const std::string& text, const Node* about = nullptr) {
    constexpr size_t comment_column = 70;
    const std::string code = std::string(2 * depth_, ' ') + printable(text);
    const auto note = about ? notes_.find(about->id) : notes_.end();
    out_ += note == notes_.end()
                ? code
                : fmt::format("{:<{}}  # {}", code, comment_column, printable(note->second));
    out_ += '\n';
  }

  void block(const std::string& head, const Node& body, const Node* about = nullptr) {
    line(head + ":", about);
    ++depth_;
    print(body);
    --depth_;
  }

  std::string show(const Expression& expression) const {
    return to_string(expression, procedure_.names, procedure_.values);
  }
  std::string target(Slot slot) const {
    return slot == no_slot ? "" : procedure_.names[slot] + " = ";
  }

  std::string call(const std::string& name, const std::vector<Argument>& arguments) const {
    std::vector<std::string> parts;
    parts.reserve(arguments.size());
    for (const Argument& argument : arguments) {
      parts.push_back(fmt::format("{}={}{}", argument.name, show(argument.value),
                                  argument.optional ? " if set" : ""));
    }
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
  }

  void print(const Sequence&, const Node& node) {
    if (node.children.empty()) {
      line("pass");
    }
    for (const Node& child : node.children) {
      print(child);
    }
  }

  void print(const Selector&, const Node& node) {
    for (const Node& child : node.children) {
      const bool is_first = &child == node.children.data();
      block(is_first ? "try" : "or else", child, is_first ? &node : nullptr);
    }
  }

  void print(const Optional&, const Node& node) {
    block("whether or not it fails", node.children[0], &node);
  }
  void print(const Invert&, const Node& node) {
    block("require that this fails", node.children[0], &node);
  }
  void print(const Guard& guard, const Node& node) {
    line("require " + show(guard.condition), &node);
  }
  void print(const GuardCall& guard, const Node& node) {
    line("require " + call(guard.predicate, guard.arguments), &node);
  }
  void print(const Set& set, const Node&) { line(target(set.store) + show(set.value)); }
  void print(const Handoff& handoff, const Node& node) {
    line("hand off: " + handoff.reason, &node);
  }
  void print(const Done&, const Node&) { line(loops_ > 0 ? "continue" : "finish"); }

  void print(const Check& check, const Node& node) {
    line(fmt::format("require {} is {}", procedure_.names[check.key], to_json(check.equals)),
         &node);
  }

  void print(const Action& action, const Node& node) {
    line(target(action.store) + call(action.tool, action.arguments), &node);
    const auto when = [&](const std::optional<Expression>& condition) {
      bool reads_error = false;
      for_each_slot(condition.value_or(Expression()),
                    [&](Slot slot) { reads_error |= slot == action.error_store; });
      return !condition ? "if it fails"
                        : (reads_error ? "if " : "if it fails and ") + show(*condition);
    };
    ++depth_;
    if (action.attempts > 1) {
      line(fmt::format("{}: retry, up to {} attempts in all", when(action.retry_when),
                       action.attempts));
    }
    if (!node.children.empty()) {
      block(when(action.recover_when), node.children[0], node.children.data());
    }
    --depth_;
  }

  void print(const Ask& ask, const Node& node) {
    const Signature& signature = procedure_.signatures.at(ask.signature);
    std::vector<std::string> shown;
    shown.reserve(signature.inputs.size());
    for (const auto& [name, slot] : signature.inputs) {
      shown.push_back(name);
    }
    const std::string tools = fmt::format(" with {}", fmt::join(signature.tools, ", "));
    line(fmt::format("{}ask the model({}){}", target(signature.output), fmt::join(shown, ", "),
                     signature.is_react ? tools : ""),
         &node);
  }

  void print(const Branch& branch, const Node& node) {
    // An arm's count would only repeat that of its first step.
    for (size_t i = 0; i < branch.conditions.size(); ++i) {
      block((i == 0 ? "if " : "elif ") + show(branch.conditions[i]), node.children[i],
            i == 0 ? &node : nullptr);
    }
    if (!is_empty(node.children.back())) {
      block("else", node.children.back());
    }
  }

  void print(const Select& select, const Node& node) {
    const std::string where = select.where ? " where " + show(*select.where) : "";
    const std::string by = select.by ? show(*select.by) : "";
    const std::string choice =
        select.take == Take::index
            ? fmt::format("({}{})[{}]", show(select.list), where, by)
            : fmt::format("{} of {}{}{}", take_names.at(static_cast<size_t>(select.take)),
                          show(select.list), where, select.by ? " by " + by : "");
    line(target(select.store) + choice, &node);
  }

  void print(const Repeat& repeat, const Node& node) {
    loop(fmt::format("repeat, at most {} times", repeat.max), repeat.scope, node);
  }

  void print(const ForEach& each, const Node& node) {
    loop(fmt::format("for {} in {}{}{}", procedure_.names[each.item], show(each.list),
                     each.optional ? " or []" : "",
                     each.indexes ? " at " + show(*each.indexes) : ""),
         each.scope, node);
  }

  void loop(const std::string& head, const LoopScope& scope, const Node& node) {
    ++loops_;
    block(head, node.children[0], &node);
    --loops_;
    ++depth_;
    for (const auto& [list, gathered] : scope.collect) {
      line(fmt::format("add {} to {}", procedure_.names[gathered], procedure_.names[list]));
    }
    if (node.children.size() > 1) {
      const Node& until = node.children[1];
      if (const auto* guard = until.as<Guard>()) {
        line("stop if " + show(guard->condition));
      } else {
        block("stop if this succeeds", until);
      }
    }
    if (node.children.size() > 2) {
      print(node.children[2]);
    }
    --depth_;
  }

  const Procedure& procedure_;
  const std::map<std::string, std::string>& notes_;
  std::string out_;
  size_t depth_ = 0;
  size_t loops_ = 0;
};

}  // namespace

std::string listing(const Procedure& procedure, const std::map<std::string, std::string>& notes) {
  return Printer(procedure, notes).print_root();
}

}  // namespace hame
