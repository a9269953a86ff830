#include "questions.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>

namespace hame::residualize {
namespace {

// In the order of Purpose::Type.
constexpr std::array<std::string_view, 6> instructions{
#include "recorded.md.inc"
    ,
#include "next_step.md.inc"
    ,
#include "proceed.md.inc"
    ,
#include "value.md.inc"
    ,
#include "row.md.inc"
    ,
#include "rows.md.inc"
};

// A small model does better with less to read.
constexpr size_t most_results_shown = 8;

void write_question(Signature& signature, const Purpose& purpose, const Procedure& procedure,
                    std::span<const Slot> known) {
  if (signature.instruction.empty()) {
    signature.instruction =
        fmt::format(fmt::runtime(trim(instructions.at(static_cast<size_t>(purpose.type)))),
                    fmt::arg("tool", purpose.tool), fmt::arg("argument", purpose.argument));
  }
  if (!signature.inputs.empty()) {
    return;
  }
  std::vector<Slot> shown;
  for (const Input& input : procedure.inputs) {
    if (input.tool.empty()) {
      shown.push_back(input.slot);
    }
  }
  if (purpose.rows) {
    for_each_slot(*purpose.rows, [&](Slot slot) { shown.push_back(slot); });
  } else {
    std::ranges::copy(known.last(std::min(known.size(), most_results_shown)),
                      std::back_inserter(shown));
  }
  for (const Slot slot : shown) {
    if (const std::pair entry{procedure.names[slot], slot};
        !std::ranges::contains(signature.inputs, entry)) {
      signature.inputs.push_back(entry);
    }
  }
}

// `known` has the variables that may be set when the node starts, and gains those that it sets.
void visit(const Node& node, Procedure& procedure, std::vector<Slot>& known) {
  if (const auto* ask = node.as<Ask>()) {
    if (Signature& signature = procedure.signatures.at(ask->signature); signature.purpose) {
      write_question(signature, *signature.purpose, procedure, known);
    }
    return;
  }
  const size_t before = known.size();
  const auto* each = node.as<ForEach>();
  std::vector<Slot> made = slots_set(node, procedure);
  if (each) {
    known.push_back(each->item);
    std::erase(made, each->item);
  }
  for (const Node& child : node.children) {
    visit(child, procedure, known);
    if (node.as<Branch>()) {
      made.insert(made.end(), known.begin() + static_cast<ptrdiff_t>(before), known.end());
      known.resize(before);
    }
  }
  // A loop that runs to its end leaves only its lists.
  if (each && node.children.size() == 1) {
    known.resize(before);
  }
  known.insert(known.end(), made.begin(), made.end());
}

}  // namespace

void write_questions(Procedure& procedure) {
  std::vector<Slot> known;
  visit(procedure.root, procedure, known);
}

}  // namespace hame::residualize
