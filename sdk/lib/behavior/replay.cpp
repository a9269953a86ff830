#include <algorithm>

#include <hame/behavior/replay.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

class Recording : public World {
 public:
  Recording(const Procedure& procedure, std::span<const Call> calls,
            const std::set<ValueId>& reads, const ReplayObserver& observer)
      : procedure_(procedure),
        values_(procedure.values),
        calls_(calls),
        reads_(reads),
        observer_(observer),
        used_(calls.size()) {}

  Replay finish(Status status) {
    replay_.reproduced = status == Status::success && in_order_ && next_ == calls_.size();
    return replay_;
  }

  void enter(const Node& node) override {
    if (observer_.entered) {
      observer_.entered(node);
    }
  }

  Reply call(const Node& node, Value arguments, const Blackboard& board) override {
    const ValueId tool = values_.string(node.as<Action>()->tool).id();
    const bool is_read = reads_.contains(tool);
    const auto is_same = [&](const Call& each) {
      return each.tool == tool && values_[each.arguments] == arguments;
    };
    const size_t at = find(is_same, is_read);
    const bool matched = at < calls_.size();
    ++replay_.calls;
    replay_.matched += matched ? 1 : 0;
    replay_.matched_alone += matched && replay_.questions == 0 ? 1 : 0;
    if (observer_.called) {
      observer_.called(node, matched, board);
    }
    if (!matched) {
      in_order_ = false;
      replay_.wrong_write = is_read ? nullptr : &node;
      return is_read ? Reply{Reply::Type::unknown}
                     : Reply::handoff("the episode does not make this write");
    }
    if (!is_read && at != find([](const Call& each) { return each.effect == Effect::write; })) {
      return Reply::handoff("the episode makes another write first");
    }
    use(at, is_read);
    if (calls_[at].error) {
      return Reply::failure(to_text(values_[calls_[at].error]));
    }
    return calls_[at].result ? Reply::of(values_[calls_[at].result]) : Reply{Reply::Type::unknown};
  }

  Reply test(const std::string&, Value) override {
    return Reply::handoff("a recording has no predicates");
  }

  Reply ask(const Node& node, const Blackboard& board) override {
    const Signature& signature = procedure_.signatures.at(node.as<Ask>()->signature);
    ++replay_.questions;
    const Value answer =
        signature.purpose ? answer_to(signature, *signature.purpose, board) : Value();
    if (answer && observer_.asked) {
      observer_.asked(signature, board, answer);
    }
    return answer ? Reply::of(answer) : Reply::handoff("the episode does not show the answer");
  }

 private:
  // The first unused call that passes the test, or the end.
  template <class Test>
  size_t find(Test is_wanted, bool before_next_write = false) const {
    for (size_t at = next_; at < calls_.size(); ++at) {
      if (!used_[at] && is_wanted(calls_[at])) {
        return at;
      }
      if (before_next_write && calls_[at].effect == Effect::write) {
        break;
      }
    }
    return calls_.size();
  }

  void use(size_t at, bool commutes) {
    in_order_ = in_order_ && at == next_;
    used_[at] = true;
    next_ = commutes ? next_ : at;
    while (next_ < calls_.size() && used_[next_]) {
      ++next_;
    }
  }

  Value answer_to(const Signature& signature, const Purpose& purpose, const Blackboard& board) {
    if (purpose.type == Purpose::Type::next_step) {
      return next_step(signature.schema["enum"]);
    }
    const ValueId tool = values_.string(purpose.tool).id();
    const size_t at = find([&](const Call& each) { return each.tool == tool; });
    if (purpose.type == Purpose::Type::proceed) {
      return values_.boolean(at < calls_.size() && is_proposed(signature, calls_[at], board));
    }
    if (purpose.type == Purpose::Type::rows) {
      return rows_used(purpose, tool, board);
    }
    if (at == calls_.size()) {
      return {};
    }
    if (purpose.type == Purpose::Type::recorded) {
      use(at, true);
      return values_[calls_[at].result];
    }
    const Value argument = values_[calls_[at].arguments][purpose.argument];
    return purpose.type == Purpose::Type::value ? argument : index_of(argument, purpose, board);
  }

  Value next_step(Value options) const {
    const Value step =
        next_ < calls_.size() ? values_[calls_[next_].tool] : values_.string(finish_answer);
    return std::ranges::contains(options.items(), step) ? step : values_.string(other_answer);
  }

  // A `proceed` question is shown the call's arguments as its last input.
  bool is_proposed(const Signature& signature, const Call& call, const Blackboard& board) const {
    return !signature.inputs.empty() &&
           board[signature.inputs.back().second] == values_[call.arguments];
  }

  Value index_of(Value argument, const Purpose& purpose, const Blackboard& board) const {
    const Value rows = purpose.rows ? evaluate(*purpose.rows, board).decoded() : Value();
    for (size_t i = 0; argument && i < rows.size(); ++i) {
      if (follow(rows.at(i), purpose.field, board) == argument) {
        return values_.number(i);
      }
    }
    return {};
  }

  // The rows that `tool` is called for, from the next call until the user speaks.
  Value rows_used(const Purpose& purpose, ValueId tool, const Blackboard& board) const {
    std::vector<Value> indexes;
    for (size_t at = next_; at < calls_.size() && calls_[next_].tool == tool &&
                            calls_[at].user_turns == calls_[next_].user_turns;
         ++at) {
      if (calls_[at].tool != tool) {
        continue;
      }
      const Value index =
          index_of(values_[calls_[at].arguments][purpose.argument], purpose, board);
      if (!index || std::ranges::contains(indexes, index)) {
        break;
      }
      indexes.push_back(index);
    }
    return values_.array(indexes);
  }

  const Procedure& procedure_;
  Values values_;
  std::span<const Call> calls_;
  const std::set<ValueId>& reads_;
  const ReplayObserver& observer_;
  std::vector<bool> used_;
  size_t next_ = 0;
  bool in_order_ = true;
  Replay replay_;
};

}  // namespace

Replayer::Replayer(const Procedure& procedure, const Corpus& corpus)
    : procedure_(procedure), corpus_(corpus) {
  for (const Call& call : corpus.calls) {
    if (call.effect == Effect::read) {
      reads_.insert(call.tool);
    }
  }
}

bool Replayer::is_write(const Node& action) const {
  return !reads_.contains(corpus_.values.string(action.as<Action>()->tool).id());
}

Replay Replayer::replay(const Episode& episode, const ReplayObserver& observer) const {
  Blackboard board(corpus_.values);
  for (const Input& input : procedure_.inputs) {
    const Value recorded = recorded_input(input, procedure_.names[input.slot], corpus_, episode);
    board.set(input.slot, recorded ? recorded : input.fallback);
  }
  Recording recording(procedure_, corpus_.calls_of(episode), reads_, observer);
  return recording.finish(run(procedure_, recording, board).status);
}

Value recorded_input(const Input& input, std::string_view name, const Corpus& corpus,
                     const Episode& episode) {
  const Values values = corpus.values;
  if (input.tool.empty()) {
    return name == "request" ? values[episode.request] : corpus.inputs_of(episode)[name];
  }
  const ValueId tool = values.string(input.tool).id();
  std::set<ValueId> seen;
  for (const Call& call : corpus.calls_of(episode)) {
    const Value arguments = values[call.arguments];
    if (call.tool == tool && seen.insert(arguments.identity()).second &&
        seen.size() > input.occurrence) {
      return arguments[input.argument];
    }
  }
  return {};
}

}  // namespace hame
