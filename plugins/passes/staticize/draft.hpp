// The procedure while it is being learned, and the episodes' places in it.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>

#include <hame/artifacts.hpp>
#include <hame/behavior/procedure.hpp>

namespace hame::staticize {

// One episode, or one round of a loop in it, on its way through the procedure.
struct Walk {
  const Episode* episode;
  uint32_t subject;    // the same for episodes that seem to be about one customer
  uint32_t at;         // its next call
  uint32_t end;        // where the block that is being learned ends
  uint32_t frame_end;  // where its round or its episode ends
  Blackboard board;
  bool lost = false;     // the procedure has handed it off, or has gone another way
  bool is_done = false;  // it is lost only because it has rightly ended its round or its episode

  bool has_call() const { return at < end; }

  // A walk over some of this one's calls, with variables of its own.
  Walk round(uint32_t first, uint32_t last) const {
    return {episode, subject, first, last, last, Blackboard(board.values(), &board)};
  }
};

using Walks = std::vector<Walk*>;
using Block = std::vector<Node>;

template <class Test>
Walks those(const Walks& walks, Test test) {
  Walks chosen;
  std::ranges::copy_if(walks, std::back_inserter(chosen),
                       [&](const Walk* walk) { return test(*walk); });
  return chosen;
}

Walks pointers_to(std::deque<Walk>& walks);
Walks still_following(const Walks& walks);
void lose(const Walks& walks);
size_t count_subjects(const Walks& walks);

Node as_node(Block block);

// Hands off unless `condition` holds.
Node require(Expression condition, std::string reason);

// The tool of a walk that has no call left.
inline constexpr ValueId no_tool = 0;

class Surveys;

class Draft {
 public:
  Draft(const Corpus& episodes, std::span<const Flow> flows, std::span<const uint32_t> sample);

  const Call& call(uint32_t index) const { return corpus.calls[index]; }
  ValueId head(const Walk& walk) const { return walk.has_call() ? call(walk.at).tool : no_tool; }
  Value arguments(const Walk& walk) const { return values[call(walk.at).arguments]; }
  std::string tool_name(ValueId tool) const { return values[tool].str(); }

  // The walks by their next tool, commonest first.
  std::vector<Walks> by_head(const Walks& walks) const;

  Walk start_walk(const Episode& episode) const;

  // A new variable. Until `name_slots`, names need not be unique.
  Slot add_slot(std::string_view name);
  const std::string& name_of(Slot slot) const { return wanted_names_[slot]; }

  // Makes the input a variable of every episode.
  Slot add_input(Input input, std::string_view name);
  bool is_input(Slot slot) const;

  // Sets the variable for the result of a walk's call.
  void record_result(Walk& walk, uint32_t call, Slot slot);

  // The variables worth searching: inputs, the loops' rows, the first and the recent results, and
  // those to which lineage traces the next call of `about`. Innermost and latest first.
  std::vector<Slot> visible(const Walk* about = nullptr) const;

  // Adds a question for the model, and returns the node that asks it.
  Node ask(Slot answer, Value schema, Purpose purpose);

  // Gives the variables in `used` their final names.
  void name_slots(const std::set<Slot>& used);

  const Corpus corpus;
  const Values values;
  Procedure procedure;
  std::deque<Walk> roots;
  Slot request;

  std::vector<Slot> scope;  // results, oldest first
  std::vector<Slot> rows;   // the rows and counters of the loops around
  std::map<Slot, Path> list_of_row;
  std::set<Slot> decisions;
  std::map<Slot, std::set<std::string>> error_classes;
  const std::shared_ptr<Surveys> surveys;

 private:
  std::span<const Flow> flows_;
  std::vector<Slot> slot_of_call_;
  std::vector<std::string> wanted_names_;
};

}  // namespace hame::staticize
