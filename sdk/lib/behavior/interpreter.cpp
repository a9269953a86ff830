#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/interpreter.hpp>
#include <hame/value/decimal.hpp>

namespace hame {
namespace {

// How a node ends. The last three pass through its ancestors.
enum class End : uint8_t { success, failure, done, handoff, abort };

Value row_at(Value rows, Value index) {
  const auto position = integer_in(index);
  return position && *position >= 0 ? rows.at(static_cast<size_t>(*position)) : Value();
}

// The one row with the least or greatest key. Of several, those with no key are passed over.
// Missing on a tie, or if the keys are of unlike types.
Value extreme_row(const Select& select, const Expression& by, std::span<const Value> rows,
                  Blackboard& board) {
  Value best;
  Value best_key;
  bool tied = false;
  for (const Value row : rows) {
    board.set(select.store, row);
    const Value key = evaluate(by, board);
    if ((!key || key.is_null()) && rows.size() > 1) {
      continue;
    }
    const auto order = select.take == Take::min ? compare(key, best_key) : compare(best_key, key);
    if (!best || std::is_lt(order)) {
      best = row;
      best_key = key;
      tied = false;
    } else if (order == std::partial_ordering::unordered) {
      return {};
    } else {
      tied |= std::is_eq(order);
    }
  }
  return tied ? Value() : best;
}

class Interpreter {
 public:
  Interpreter(const Procedure& procedure, World& world, Blackboard& board)
      : procedure_(procedure), world_(world), board_(board) {}

  RunResult run_root() {
    const End end = run(procedure_.root);
    if (end == End::success || end == End::done) {
      return {Status::success, "", nullptr};
    }
    return {end == End::handoff ? Status::handoff : Status::failure, reason_, ended_at_};
  }

 private:
  End run(const Node& node) {
    world_.enter(node);
    if (!unknown_.empty() && stops_for_unknown(slots_read(node, procedure_), node)) {
      return End::handoff;
    }
    return std::visit([&](const auto& detail) { return step(detail, node); }, node.detail);
  }

  bool stops_for_unknown(const std::vector<Slot>& slots, const Node& node) {
    const auto slot = std::ranges::find_first_of(slots, unknown_);
    if (slot != slots.end()) {
      stop(End::handoff, node, fmt::format("`{}` is not known", procedure_.names[*slot]));
    }
    return slot != slots.end();
  }

  End stop(End end, const Node& node, std::string reason) {
    reason_ = std::move(reason);
    ended_at_ = &node;
    return end;
  }

  std::string show(const Expression& expression) const {
    return to_string(expression, procedure_.names, procedure_.values);
  }

  void set(Slot slot, Value value) {
    board_.set(slot, value);
    unknown_.erase(slot);
  }

  End accept(const Reply& reply, Slot store, const Node& node) {
    switch (reply.type) {
      case Reply::Type::value:
        set(store, reply.value);
        return End::success;
      case Reply::Type::unknown:
        unknown_.insert(store);
        return End::success;
      case Reply::Type::failure:
        return stop(End::failure, node, reply.reason);
      default:
        return stop(reply.type == Reply::Type::handoff ? End::handoff : End::abort, node,
                    reply.reason);
    }
  }

  End missing(const Expression& expression, const Node& node) {
    const auto input = std::ranges::find(procedure_.inputs, expression.path.root, &Input::slot);
    if (input != procedure_.inputs.end() && !board_[input->slot]) {
      return stop(End::handoff, node,
                  fmt::format("it needs the input `{}`", procedure_.names[input->slot]));
    }
    return stop(End::failure, node, fmt::format("`{}` has no value", show(expression)));
  }

  End no_list(const Expression& expression, Value value, const Node& node) {
    return value ? stop(End::failure, node, fmt::format("`{}` is not a list", show(expression)))
                 : missing(expression, node);
  }

  // Calls `use` with the arguments as an object.
  template <class Use>
  End with_arguments(const std::vector<Argument>& arguments, const Node& node, Use use) {
    std::vector<Values::Field> fields;
    for (const Argument& argument : arguments) {
      if (!fields.emplace_back(argument.name, evaluate(argument.value, board_)).second &&
          !argument.optional) {
        return missing(argument.value, node);
      }
    }
    return use(procedure_.values.object(fields));
  }

  // Runs the children for as long as they end with `going_on`.
  End run_children(const Node& node, End going_on) {
    for (const Node& child : node.children) {
      if (const End end = run(child); end != going_on) {
        return end;
      }
    }
    return going_on;
  }

  End step(const Sequence&, const Node& node) { return run_children(node, End::success); }
  End step(const Selector&, const Node& node) { return run_children(node, End::failure); }
  End step(const Handoff& handoff, const Node& node) {
    return stop(End::handoff, node, handoff.reason);
  }
  static End step(const Done&, const Node&) { return End::done; }

  End step(const Optional&, const Node& node) {
    const End end = run(node.children[0]);
    return end == End::failure ? End::success : end;
  }

  End step(const Invert&, const Node& node) {
    const End end = run(node.children[0]);
    if (end == End::success) {
      return stop(End::failure, node, "a step succeeded that had to fail");
    }
    return end == End::failure ? End::success : end;
  }

  End step(const Guard& guard, const Node& node) {
    return holds(guard.condition, board_)
               ? End::success
               : stop(End::failure, node,
                      fmt::format("the guard `{}` does not hold", show(guard.condition)));
  }

  End step(const GuardCall& call, const Node& node) {
    return with_arguments(call.arguments, node, [&](Value arguments) {
      return accept(world_.test(call.predicate, arguments), no_slot, node);
    });
  }

  End step(const Check& check, const Node& node) {
    const auto loosely = [](Value text) {
      return lower_in_any_script(trim(text.text(), " \t\r\n.!?,;:\"'"));
    };
    const Value actual = board_[check.key];
    if (actual.is_string() && check.equals.is_string() &&
        loosely(actual) == loosely(check.equals)) {
      return End::success;
    }
    return step(Guard{{Op::eq, {ref(check.key), constant(check.equals)}}}, node);
  }

  End step(const Ask& ask, const Node& node) {
    return accept(world_.ask(node, board_), procedure_.signatures.at(ask.signature).output, node);
  }

  End step(const Set& assignment, const Node&) {
    set(assignment.store, evaluate(assignment.value, board_));
    return End::success;
  }

  End step(const Branch& branch, const Node& node) {
    const auto chosen = std::ranges::find_if(
        branch.conditions, [&](const Expression& condition) { return holds(condition, board_); });
    return run(node.children[static_cast<size_t>(chosen - branch.conditions.begin())]);
  }

  End step(const Select& select, const Node& node) {
    unknown_.erase(select.store);
    return select_row(select, board_)
               ? End::success
               : stop(End::handoff, node,
                      fmt::format("no one row of `{}` is the one to use", show(select.list)));
  }

  End step(const Action& action, const Node& node) {
    return with_arguments(action.arguments, node, [&](Value arguments) {
      const auto applies = [&](const std::optional<Expression>& when) {
        return !when || holds(*when, board_);
      };
      Reply reply;
      bool would_retry = false;
      for (int64_t attempt = 1; attempt == 1 || (would_retry && attempt <= action.attempts);
           ++attempt) {
        reply = world_.call(node, arguments, board_);
        if (reply.type != Reply::Type::failure) {
          board_.set(action.error_store, {});
          return accept(reply, action.store, node);
        }
        set(action.error_store, procedure_.values.string(reply.reason));
        if (!unknown_.empty() && stops_for_unknown(slots_read_later(node), node)) {
          return End::handoff;
        }
        would_retry = action.attempts > 1 && applies(action.retry_when);
      }
      if (!node.children.empty() && applies(action.recover_when)) {
        return run(node.children[0]);
      }
      return would_retry ? stop(End::handoff, node,
                                fmt::format("{} failed {} times: {}", action.tool, action.attempts,
                                            reply.reason))
                         : stop(End::failure, node,
                                fmt::format("{} failed: {}", action.tool, reply.reason));
    });
  }

  // Runs up to `count` rounds, and gives `ran_out` if `until` never ended them.
  template <class StartRound, class RanOut>
  End run_rounds(const Node& node, const LoopScope& scope, size_t count, StartRound start_round,
                 RanOut ran_out) {
    std::vector<std::vector<Value>> lists(scope.collect.size());
    std::optional<End> end;
    for (const auto& [list, gathered] : scope.collect) {
      unknown_.erase(list);
    }
    for (size_t round = 0; round < count && !end; ++round) {
      for (const Slot local : scope.locals) {
        set(local, {});
      }
      start_round(round);
      end = run_round(node);
      for (size_t i = 0; i < lists.size(); ++i) {
        const auto [list, gathered] = scope.collect[i];
        if (unknown_.contains(gathered)) {
          unknown_.insert(list);
        } else if (board_[gathered]) {
          lists[i].push_back(board_[gathered]);
        }
      }
    }
    for (size_t i = 0; i < lists.size(); ++i) {
      board_.set(scope.collect[i].first, procedure_.values.array(lists[i]));
    }
    return end ? *end : ran_out();
  }

  // How the loop ends, if this round ends it.
  std::optional<End> run_round(const Node& loop) {
    if (const End body = run(loop.children[0]); body != End::success && body != End::done) {
      return body;
    }
    const End until = loop.children.size() > 1 ? run(loop.children[1]) : End::failure;
    if (until != End::failure) {
      return until == End::done ? End::success : until;
    }
    const End next = loop.children.size() > 2 ? run(loop.children[2]) : End::success;
    return next == End::success ? std::nullopt : std::optional(next);
  }

  End step(const Repeat& repeat, const Node& node) {
    return run_rounds(
        node, repeat.scope, static_cast<size_t>(repeat.max), [](size_t) {},
        [&] {
          return node.children.size() == 1
                     ? End::success
                     : stop(End::failure, node,
                            fmt::format("the loop did not end in {} rounds", repeat.max));
        });
  }

  End step(const ForEach& loop, const Node& node) {
    const Value rows = evaluate(loop.list, board_).decoded();
    const bool counts_as_empty = loop.optional && (!rows || rows.is_null());
    if (!rows.is_container() && !counts_as_empty) {
      return no_list(loop.list, rows, node);
    }
    const Value indexes = loop.indexes ? evaluate(*loop.indexes, board_) : Value();
    if (loop.indexes && !indexes.is_container() && rows.size() > 0) {
      return no_list(*loop.indexes, indexes, node);
    }
    if (!std::ranges::all_of(indexes.items(), [&](Value index) {
          return static_cast<bool>(row_at(rows, index));
        })) {
      return stop(End::failure, node, fmt::format("an index is not in `{}`", show(loop.list)));
    }
    const auto start_round = [&](size_t round) {
      set(loop.item, loop.indexes ? row_at(rows, indexes.at(round)) : rows.at(round));
    };
    return run_rounds(node, loop.scope, loop.indexes ? indexes.size() : rows.size(), start_round,
                      [] { return End::success; });
  }

  const Procedure& procedure_;
  World& world_;
  Blackboard& board_;
  std::set<Slot> unknown_;
  std::string reason_;
  const Node* ended_at_ = nullptr;
};

}  // namespace

RunResult run(const Procedure& procedure, World& world, Blackboard& board) {
  return Interpreter(procedure, world, board).run_root();
}

bool select_row(const Select& select, Blackboard& board) {
  const Value list = evaluate(select.list, board).decoded();
  std::vector<Value> rows;
  for (const Value row : list.items()) {
    board.set(select.store, row);
    if (!select.where || holds(*select.where, board)) {
      rows.push_back(row);
    }
  }
  Value chosen;
  if (select.take == Take::all) {
    chosen = list.is_container() ? board.values().array(rows) : Value();
  } else if (select.by && select.take == Take::index) {
    chosen = row_at(select.where ? board.values().array(rows) : list, evaluate(*select.by, board));
  } else if (select.by) {
    chosen = extreme_row(select, *select.by, rows, board);
  } else if (!rows.empty() && (select.take != Take::only || rows.size() == 1)) {
    chosen = select.take == Take::last ? rows.back() : rows.front();
  }
  board.set(select.store, chosen);
  return static_cast<bool>(chosen);
}

}  // namespace hame
