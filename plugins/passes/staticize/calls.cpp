// A call that all the walks make next, and its arguments.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/value/decimal.hpp>

#include "arguments.hpp"
#include "learner.hpp"
#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

// In the order in which they were first seen.
std::vector<std::string> argument_names(const Draft& draft, const Walks& walks) {
  std::vector<std::string> names;
  for (const Walk* walk : walks) {
    for (const auto [name, value] : draft.arguments(*walk).members()) {
      if (!std::ranges::contains(names, name.text())) {
        names.push_back(name.str());
      }
    }
  }
  return names;
}

// A result is named for what it is, so `get_order` gives `order`.
std::string result_name(std::string_view tool) {
  const std::string name = slug(tool);
  for (const std::string_view verb :
       {"get_", "list_", "fetch_", "read_", "load_", "find_", "check_"}) {
    if (name.starts_with(verb) && name.size() > verb.size() + 2) {
      return name.substr(verb.size(), name.find("_by_", verb.size()) - verb.size());
    }
  }
  return name + "_result";
}

}  // namespace

void Learner::learn_call(Walks walks, Slot store, Block& out) {
  const Call& first = draft_.call(walks[0]->at);
  if (first.effect == Effect::decision) {
    learn_decision(walks, out);
    return;
  }
  Action action{.tool = draft_.tool_name(first.tool),
                .store = store == no_slot ? store_for(walks) : store};
  std::vector<std::pair<size_t, Targets>> open;
  for (const std::string& name : argument_names(draft_, walks)) {
    Targets targets = Targets::of(draft_, walks, name);
    action.arguments.push_back({name, {}, !targets.is_always_given()});
    const auto carried = carried_.find({first.tool, name});
    if (carried != carried_.end() && targets.are_given_by(ref(carried->second))) {
      action.arguments.back().value = ref(carried->second);
    } else {
      open.emplace_back(action.arguments.size() - 1, std::move(targets));
    }
  }
  // An id goes first: once its row is chosen, the other arguments may be that row's fields.
  std::ranges::stable_partition(open, [](const auto& each) {
    return is_identifying(each.second.values[each.second.first()]);
  });
  const auto explain_open = [&] {
    std::erase_if(open, [&](const auto& each) {
      const auto source = explain(draft_, each.second, out);
      action.arguments[each.first].value = source.value_or(Expression());
      return source.has_value();
    });
  };
  explain_open();
  for (const auto& [index, targets] : open) {
    if (split_by_source(targets, action.store, out) || skip_mistakes(targets, action.store, out) ||
        follow_commonest_source(targets, action.store, out)) {
      return;
    }
  }
  while (!open.empty()) {
    const auto source = delegate(draft_, open.front().second, out);
    if (!source) {
      hand_off(walks,
               fmt::format("nothing explains `{}` of {}", open.front().second.name, action.tool),
               out);
      return;
    }
    action.arguments[open.front().first].value = *source;
    open.erase(open.begin());
    explain_open();
  }
  make_calls(walks, std::move(action), out);
}

// The trace itself shows that a model answered here, so the package asks it too.
void Learner::learn_decision(const Walks& walks, Block& out) {
  const Call& first = draft_.call(walks[0]->at);
  const std::string name = draft_.tool_name(first.tool);
  const Slot answer = draft_.add_slot(name);
  std::vector<Value> answers;
  for (Walk* walk : walks) {
    answers.push_back(draft_.values[draft_.call(walk->at).result]);
    draft_.record_result(*walk, walk->at++, answer);
  }
  const std::string type = common_type(answers);
  const bool is_index = std::ranges::all_of(answers, [](Value each) {
    return integer_in(each).value_or(-1) >= 0 && each.text().size() < 4;
  });
  const Values make = draft_.values;
  const Value schema = is_index
                           ? make.parse(R"({"type":"integer","minimum":0})")
                           : make.object({{"type", make.string(type.empty() ? "string" : type)}});
  out.push_back(draft_.ask(answer, schema, {Purpose::Type::recorded, name}));
  for (const Slot slot : draft_.visible()) {
    if (make[first.arguments][draft_.name_of(slot)]) {
      draft_.procedure.signatures.at(out.back().as<Ask>()->signature)
          .inputs.emplace_back(draft_.name_of(slot), slot);
    }
  }
  draft_.scope.push_back(answer);
  draft_.decisions.insert(answer);
}

// The argument has one source in some walks and another in others, and the data says which.
bool Learner::split_by_source(const Targets& targets, Slot store, Block& out) {
  const std::vector<Walks> groups = group_by_source(draft_, targets);
  size_t grouped = 0;
  for (const Walks& group : groups) {
    grouped += group.size();
  }
  // A run input would explain anything, so this must be far from chance to be preferred.
  const bool has_lone_source =
      std::ranges::any_of(groups, [](const Walks& group) { return group.size() < 2; });
  const auto cases = has_lone_source || 2 * grouped < targets.walks.size()
                         ? std::nullopt
                         : learn_cases(draft_, groups, {.bits = 5});
  if (!cases || std::ranges::count(cases->groups, Cases::no_group) + std::ssize(groups) !=
                    std::ssize(cases->groups)) {
    return false;
  }
  emit_branch(
      targets.walks, *cases,
      [&](const Walks& arm, const Walks&, size_t) {
        Block block;
        learn_call(arm, store, block);
        return block;
      },
      out);
  return true;
}

// A few calls that failed, with a value from nowhere, do not count against the source of the rest.
bool Learner::skip_mistakes(const Targets& targets, Slot store, Block& out) {
  const Walks succeeding =
      those(targets.walks, [&](const Walk& walk) { return !draft_.call(walk.at).error; });
  const bool are_few = succeeding.size() < targets.walks.size() &&
                       4 * succeeding.size() >= 3 * targets.walks.size();
  const auto source =
      are_few ? find_ref(draft_, Targets::of(draft_, succeeding, targets.name)) : std::nullopt;
  return source && follow_source(targets, *source, store, out);
}

// Goes on with just the walks that the source fits. False if that is all of them.
bool Learner::follow_source(const Targets& targets, const Expression& source, Slot store,
                            Block& out) {
  const Walks others = those(targets.walks, [&](const Walk& walk) {
    return !(evaluate(source, walk.board) == draft_.arguments(walk)[targets.name]);
  });
  if (!others.empty()) {
    lose(others);
    learn_call(still_following(targets.walks), store, out);
  }
  return !others.empty();
}

// A read of the record that most walks read costs the others nothing but a call.
bool Learner::follow_commonest_source(const Targets& targets, Slot store, Block& out) {
  if (exact_only_ || draft_.call(targets.walks[0]->at).effect != Effect::read) {
    return false;
  }
  const std::vector<Walks> groups = group_by_source(draft_, targets);
  if (groups.size() < 2 || groups[0].size() < least_support_ ||
      2 * groups[0].size() <= targets.walks.size()) {
    return false;
  }
  const Targets commonest = Targets::of(draft_, groups[0], targets.name);
  const auto source = find_ref(draft_, commonest);
  return source && is_identifying(commonest.values[0]) &&
         std::ranges::none_of(source->path.steps, is_position) &&
         follow_source(targets, *source, store, out);
}

// Calls of one tool in different arms share a variable, so that what follows can use either.
Slot Learner::store_for(const Walks& walks) {
  const Call& call = draft_.call(walks[0]->at);
  const std::string name =
      call.store ? draft_.values[call.store].str() : result_name(draft_.values[call.tool].text());
  for (const Slot slot : draft_.visible()) {
    const auto is_unset = [&](const Walk* walk) { return !walk->board[slot]; };
    if (draft_.name_of(slot) == name && !draft_.is_input(slot) &&
        (draft_.rows.empty() || slot > draft_.rows.back()) &&
        std::ranges::all_of(walks, is_unset)) {
      return slot;
    }
  }
  return draft_.add_slot(name);
}

}  // namespace hame::staticize
