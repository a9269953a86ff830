// Where no condition explains what the walks do next.
#include "arguments.hpp"
#include "joins.hpp"
#include "learner.hpp"

namespace hame::staticize {
namespace {

// A read that this share of the walks make is made for all; the second, even after the user spoke.
constexpr double common_share = 0.3;
constexpr double dominant_share = 0.7;

constexpr size_t most_questions = 3;
constexpr size_t most_options = 8;

double share_of(const Walks& some, const Walks& all) {
  return static_cast<double>(some.size()) / static_cast<double>(all.size());
}

// The tool that most of the walks call after their next one.
ValueId usual_successor(const Draft& draft, const Walks& walks) {
  std::map<ValueId, size_t> counts;
  for (const Walk* walk : walks) {
    ++counts[walk->at + 1 < walk->end ? draft.call(walk->at + 1).tool : no_tool];
  }
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace

void Learner::learn_unexplained(const Walks& walks, const std::vector<Walks>& heads, Block& out) {
  const Walks& commonest = heads.front();
  const ValueId tool = draft_.head(*commonest[0]);
  const bool is_read = tool != no_tool && draft_.call(commonest[0]->at).effect == Effect::read;
  const double share = share_of(commonest, walks);
  if (has_user_spoken(walks) && (!is_read || share < dominant_share)) {
    hand_off(walks, "what comes next depends on what the user says", out);
  } else if (branch_on_inputs(walks, heads, out) || branch_roughly(walks, heads, out)) {
    return;
  } else if (is_read && share >= common_share && commonest.size() >= least_support_ &&
             !is_told_by_request(walks, commonest)) {
    lose(those(walks, [&](const Walk& walk) { return draft_.head(walk) != tool; }));
  } else if (!ask_next_step(walks, heads, out)) {
    hand_off(walks, "the episodes go different ways here, and nothing in the results says which",
             out);
  }
}

// Whether most of the walks heard from the user after their last call.
bool Learner::has_user_spoken(const Walks& walks) const {
  const Walks spoken = those(walks, [&](const Walk& walk) {
    if (walk.at == walk.episode->first_call) {
      return false;
    }
    const auto is_reply = [&](const Message& message) {
      return message.from_user && message.next_call == walk.at;
    };
    return walk.at < walk.episode->end_call
               ? draft_.call(walk.at).user_turns > draft_.call(walk.at - 1).user_turns
               : std::ranges::any_of(draft_.corpus.messages_of(*walk.episode), is_reply);
  });
  return 2 * spoken.size() > walks.size();
}

// Several ways to the same next step, each from things that the user typed: the run takes the way
// for which it was given the inputs.
bool Learner::branch_on_inputs(const Walks& walks, const std::vector<Walks>& heads, Block& out) {
  const ValueId successor = usual_successor(draft_, heads[0]);
  std::vector<std::vector<Targets>> ways;
  std::set<std::string> names;
  for (const Walks& group : heads) {
    std::vector<Targets> typed;
    const Value arguments = group[0]->has_call() ? draft_.arguments(*group[0]) : Value();
    for (const auto [name, value] : arguments.members()) {
      typed.push_back(Targets::of(draft_, group, name.text()));
    }
    const auto is_own_input = [&](const Targets& targets) {
      return are_typed(draft_, targets) && names.insert(targets.name).second;
    };
    if (group.size() >= least_support_ && !typed.empty() &&
        usual_successor(draft_, group) == successor && std::ranges::all_of(typed, is_own_input)) {
      ways.push_back(std::move(typed));
    }
  }
  if (successor == no_tool || ways.size() < 2 || ways[0][0].walks != heads[0]) {
    return false;
  }
  Cases cases;
  for (const std::vector<Targets>& way : ways) {
    std::vector<Expression> given;
    for (const Targets& targets : way) {
      const auto input = as_input(draft_, targets);
      if (!input) {
        return false;
      }
      given.push_back({Op::exists, {*input}});
    }
    cases.groups.push_back(cases.conditions.size());
    cases.conditions.push_back(all_of(std::move(given)));
  }
  cases.groups.push_back(Cases::no_group);
  std::vector<ValueId> tools(ways.size());
  std::ranges::transform(ways, tools.begin(),
                         [&](const auto& way) { return draft_.head(*way[0].walks[0]); });
  const Slot store = store_for(heads[0]);
  emit_branch(
      walks, cases,
      [&](const Walks& arm, const Walks&, size_t group) {
        Block block;
        lose(those(arm, [&](const Walk& walk) { return draft_.head(walk) != tools[group]; }));
        if (const Walks calling = still_following(arm); !calling.empty()) {
          learn_call(calling, store, block);
        } else {
          hand_off(arm, "no episode shows what to do in this case", block);
        }
        return block;
      },
      out);
  return true;
}

// A condition that says much about the next step, though not all. Its arms do not join again.
bool Learner::branch_roughly(const Walks& walks, const std::vector<Walks>& heads, Block& out) {
  Walks rows;
  std::vector<size_t> labels;
  for (size_t label = 0; label < heads.size(); ++label) {
    rows.insert(rows.end(), heads[label].begin(), heads[label].end());
    labels.resize(rows.size(), label);
  }
  const Features features = tabulate(draft_, rows);
  const auto sides = best_split(features, labels);
  const auto inside =
      sides ? static_cast<size_t>(std::count(sides->begin(), sides->end(), true)) : 0;
  const auto condition = sides && std::min(inside, rows.size() - inside) >= least_support_
                             ? describe_split(features, *sides)
                             : std::nullopt;
  if (condition) {
    emit_branch(
        walks, Cases::of(*condition),
        [&](const Walks& arm, const Walks&, size_t) { return learn_block(arm); }, out);
  }
  return condition.has_value();
}

// If a word of the request tells the group from the rest, the next step is a matter of reading
// the request, and going with the majority would be a guess.
bool Learner::is_told_by_request(const Walks& walks, const Walks& group) const {
  const ValueId tool = draft_.head(*group[0]);
  std::vector<size_t> labels(walks.size());
  std::ranges::transform(walks, labels.begin(),
                         [&](const Walk* walk) { return draft_.head(*walk) == tool ? 1 : 0; });
  const auto sides = best_split(tabulate_request(draft_, walks), labels);
  size_t agreeing = 0;
  for (size_t i = 0; sides && i < labels.size(); ++i) {
    agreeing += (*sides)[i] == (labels[i] == 1) ? 1 : 0;
  }
  const size_t errors = std::min(agreeing, walks.size() - agreeing);
  return sides && walks.size() - group.size() >= least_support_ &&
         4 * errors <= std::min(group.size(), walks.size() - group.size());
}

bool Learner::ask_next_step(const Walks& walks, const std::vector<Walks>& heads, Block& out) {
  const Values make = draft_.values;
  const auto answer_of = [&](const Walk& walk) {
    return walk.has_call() ? make[draft_.head(walk)] : make.string(finish_answer);
  };
  std::vector<Value> options;
  bool joins = true;
  for (const Walks& group : heads | std::views::take(most_options)) {
    // The end of an arm is not the end of the task, and a model could not be told which is meant.
    const bool can_be_named = group[0]->has_call() || group[0]->at == group[0]->episode->end_call;
    if (group.size() >= least_support_ && can_be_named &&
        (group[0]->has_call() || draft_.rows.empty())) {
      options.push_back(answer_of(*group[0]));
      joins = joins && sharedness(draft_, group, those(walks, [&](const Walk& walk) {
                                    return !(answer_of(walk) == options.back());
                                  })) == 0;
    }
  }
  if (questions_ >= most_questions ||
      std::ranges::count(options, make.string(finish_answer)) == std::ssize(options)) {
    return false;
  }
  const Slot answer = draft_.add_slot("next_step");
  Cases cases;
  for (const Value option : options) {
    cases.groups.push_back(cases.conditions.size());
    cases.conditions.push_back({Op::eq, {ref(answer), constant(option)}});
  }
  cases.groups.push_back(Cases::no_group);
  options.push_back(make.string(other_answer));
  out.push_back(draft_.ask(
      answer, make.object({{"type", make.string("string")}, {"enum", make.array(options)}}),
      {Purpose::Type::next_step}));
  for (Walk* walk : walks) {
    walk->board.set(answer, answer_of(*walk));
  }
  draft_.scope.push_back(answer);
  ++questions_;
  emit_branch(
      walks, cases,
      [&](const Walks& arm, const Walks& others, size_t) {
        return joins ? learn_until_join(arm, others, 1) : learn_block(arm);
      },
      out);
  --questions_;
  return true;
}

}  // namespace hame::staticize
