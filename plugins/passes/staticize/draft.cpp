#include "draft.hpp"

#include <hame/base/text.hpp>
#include <hame/behavior/replay.hpp>

#include "particulars.hpp"
#include "survey.hpp"

namespace hame::staticize {

Walks pointers_to(std::deque<Walk>& walks) {
  Walks pointers;
  pointers.reserve(walks.size());
  for (Walk& walk : walks) {
    pointers.push_back(&walk);
  }
  return pointers;
}

Walks still_following(const Walks& walks) {
  return those(walks, [](const Walk& walk) { return !walk.lost; });
}

void lose(const Walks& walks) {
  for (Walk* walk : walks) {
    walk->lost = true;
  }
}

size_t count_subjects(const Walks& walks) {
  constexpr size_t plenty = 8;
  std::set<uint32_t> subjects;
  for (auto walk = walks.begin(); walk != walks.end() && subjects.size() < plenty; ++walk) {
    subjects.insert((*walk)->subject);
  }
  return subjects.size();
}

Node as_node(Block block) {
  return block.size() == 1 ? std::move(block.front()) : Node{Sequence{}, std::move(block)};
}

Node require(Expression condition, std::string reason) {
  return {Branch{{negated(std::move(condition))}}, {Node{Handoff{std::move(reason)}}, Node{}}};
}

Draft::Draft(const Corpus& episodes, std::span<const Flow> flows, std::span<const uint32_t> sample)
    : corpus(episodes),
      values(episodes.values),
      procedure{values},
      surveys(std::make_shared<Surveys>()),
      flows_(flows),
      slot_of_call_(episodes.calls.size(), no_slot) {
  std::set<std::string_view> declared;
  for (const uint32_t index : sample) {
    roots.push_back(start_walk(corpus.episodes[index]));
    for (const auto [name, value] : corpus.inputs_of(corpus.episodes[index]).members()) {
      declared.insert(name.text());
    }
  }
  declared.erase("request");
  request = add_input({}, "request");
  for (const std::string_view name : declared) {
    add_input({}, name);
  }
}

std::vector<Walks> Draft::by_head(const Walks& walks) const {
  std::map<std::string_view, Walks> by_name;
  for (Walk* walk : walks) {
    by_name[values[head(*walk)].text()].push_back(walk);
  }
  std::vector<Walks> groups;
  groups.reserve(by_name.size());
  for (auto& [name, group] : by_name) {
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater(), &Walks::size);
  return groups;
}

Walk Draft::start_walk(const Episode& episode) const {
  return {&episode,         subject_of(corpus, episode), episode.first_call, episode.end_call,
          episode.end_call, Blackboard(values)};
}

Slot Draft::add_slot(std::string_view name) {
  wanted_names_.emplace_back(name.empty() ? "value" : name);
  return static_cast<Slot>(wanted_names_.size() - 1);
}

Slot Draft::add_input(Input input, std::string_view name) {
  input.slot = add_slot(name);
  for (Walk& root : roots) {
    const Value recorded = recorded_input(input, name, corpus, *root.episode);
    root.board.set(input.slot, recorded ? recorded : input.fallback);
  }
  procedure.inputs.push_back(input);
  return input.slot;
}

bool Draft::is_input(Slot slot) const {
  return std::ranges::contains(procedure.inputs, slot, &Input::slot);
}

void Draft::record_result(Walk& walk, uint32_t call_index, Slot slot) {
  walk.board.set(slot, values[call(call_index).result]);
  slot_of_call_[call_index] = slot;
}

std::vector<Slot> Draft::visible(const Walk* about) const {
  constexpr size_t recent = 40;
  constexpr size_t earliest = 4;
  std::vector<Slot> slots(rows.rbegin(), rows.rend());
  slots.insert(slots.end(), scope.rbegin(),
               scope.rbegin() + static_cast<ptrdiff_t>(std::min(scope.size(), recent)));
  for (size_t i = 0; i < earliest && i + recent < scope.size(); ++i) {
    slots.push_back(scope[i]);
  }
  if (about && scope.size() > recent) {
    for (const Flow& flow : std::ranges::equal_range(flows_, about->at, {}, &Flow::call)) {
      const Slot source = flow.source_call == no_index ? no_slot : slot_of_call_[flow.source_call];
      if (about->board[source] && !std::ranges::contains(slots, source)) {
        slots.push_back(source);
      }
    }
  }
  for (const Input& input : procedure.inputs) {
    slots.push_back(input.slot);
  }
  return slots;
}

Node Draft::ask(Slot answer, Value schema, Purpose purpose) {
  const std::string id =
      slug(name_of(answer)) + "_" + std::to_string(procedure.signatures.size() + 1);
  procedure.signatures[id] = {.output = answer, .schema = schema, .purpose = std::move(purpose)};
  return {Ask{id}};
}

void Draft::name_slots(const std::set<Slot>& used) {
  // Inputs choose first, since users type their names.
  Names taken;
  std::vector<std::string> chosen(wanted_names_.size());
  for (const bool inputs : {true, false}) {
    for (const Slot slot : used) {
      if (is_input(slot) == inputs) {
        chosen[slot] = taken.unused(wanted_names_[slot]);
        taken.slot(chosen[slot]);
      }
    }
  }
  for (const std::string& name : chosen) {
    procedure.names.slot(name.empty() ? taken.unused("#") : name);
    taken.slot("#");
  }
}

}  // namespace hame::staticize
