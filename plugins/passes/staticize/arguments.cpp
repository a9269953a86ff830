#include "arguments.hpp"

#include <numeric>

#include <hame/base/text.hpp>
#include <hame/behavior/replay.hpp>
#include <hame/value/json.hpp>

#include "particulars.hpp"
#include "rows.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

constexpr size_t most_inputs = 64;
constexpr size_t probed_walks = 40;

template <class Test>
double share_where(const Targets& targets, Test test) {
  double tried = 0;
  double passed = 0;
  for (size_t i = 0; i < targets.walks.size(); i += 1 + targets.walks.size() / probed_walks) {
    if (targets.values[i]) {
      ++tried;
      passed += test(*targets.walks[i], targets.values[i]) ? 1 : 0;
    }
  }
  return tried > 0 ? passed / tried : 0;
}

// Being the same every time proves little when every episode is about one customer.
bool is_fixed(const Draft& draft, const Targets& targets) {
  const Value value = targets.values.front();
  const size_t subjects = count_subjects(targets.walks);
  if (!value || !targets.is_constant() || !may_keep(value, subjects)) {
    return false;
  }
  if (value.is_null() || value.is_boolean() || (subjects > 1 && is_plain(value))) {
    return true;
  }
  const auto is_known = [&](const Walk& walk, Value each) {
    return was_typed(draft, walk, each) || (!each.is_number() && was_returned(draft, walk, each));
  };
  const double known = share_where(targets, is_known);
  if (subjects > 1) {
    return known < 1;
  }
  const bool names_the_subject = targets.walks[0]->at == targets.walks[0]->episode->first_call;
  return known == 0 && !names_the_subject && (!value.is_number() || targets.walks.size() > 2);
}

bool is_prose(Value value) {
  constexpr size_t words_in_a_sentence = 5;
  return value.is_string() && split(value.text(), " \n").size() >= words_in_a_sentence;
}

// A list or an object of one shape, part by part.
std::optional<Expression> explain_parts(Draft& draft, const Targets& targets, Block& out);

std::optional<Expression> explain_from_data(Draft& draft, const Targets& targets, Block& out) {
  auto source = select_by_decision(draft, targets, out);
  source = source ? source : find_ref(draft, targets);
  if (source || (count_subjects(targets.walks) > 1 && is_fixed(draft, targets))) {
    return source;
  }
  source = select_by_rule(draft, targets, out);
  source = source ? source : find_template(draft, targets);
  source = source ? source : find_excerpt(draft, targets);
  return source ? source : explain_parts(draft, targets, out);
}

std::optional<Expression> explain_parts(Draft& draft, const Targets& targets, Block& out) {
  constexpr size_t most_parts = 32;
  const Value shape = targets.values.front();
  const auto is_alike = [&](Value value) {
    return value.kind() == shape.kind() && value.size() == shape.size();
  };
  if (shape.size() == 0 || shape.size() > most_parts ||
      !std::ranges::all_of(targets.values, is_alike)) {
    return std::nullopt;
  }
  Expression whole{shape.is_array() ? Op::list : Op::object};
  for (size_t i = 0; i < shape.size(); ++i) {
    const Value key = shape.key_at(i);
    const Targets part = targets.mapped(key ? key.str() : targets.name, [&](Value value) {
      return key ? value[key] : value.at(i);
    });
    auto source = part.is_always_given() && !is_data_key(key.text())
                      ? explain_from_data(draft, part, out)
                      : std::nullopt;
    if (!source && (!is_fixed(draft, part) || is_data_key(key.text()))) {
      return std::nullopt;
    }
    if (key) {
      whole.operands.push_back(constant(key));
    }
    whole.operands.push_back(source ? *std::move(source) : constant(part.values.front()));
  }
  const bool is_all_constant = std::ranges::count(whole.operands, Op::constant, &Expression::op) ==
                               std::ssize(whole.operands);
  return is_all_constant ? std::nullopt : std::optional(whole);
}

// How many distinct calls of its next tool the episode had made before the walk's.
size_t occurrence_of(const Draft& draft, const Walk& walk) {
  std::set<ValueId> seen;
  for (uint32_t at = walk.episode->first_call; at < walk.at; ++at) {
    if (draft.call(at).tool == draft.head(walk)) {
      const Value arguments = draft.values[draft.call(at).arguments];
      if (arguments == draft.arguments(walk)) {
        break;
      }
      seen.insert(arguments.identity());
    }
  }
  return seen.size();
}

}  // namespace

std::optional<Expression> explain(Draft& draft, const Targets& targets, Block& out) {
  if (auto source = explain_from_data(draft, targets, out)) {
    return source;
  }
  const bool fixed = is_fixed(draft, targets);
  if (are_typed(draft, targets)) {
    // What every user asked for alike is still theirs to change, so it is only the default.
    if (auto input = as_input(draft, targets, fixed ? targets.values.front() : Value())) {
      return input;
    }
  }
  return fixed ? std::optional(constant(targets.values.front())) : std::nullopt;
}

std::optional<Expression> delegate(Draft& draft, const Targets& targets, Block& out) {
  const std::string tool = draft.tool_name(draft.head(*targets.walks.front()));
  if (auto pick = select_by_model(draft, targets, tool, out)) {
    return pick;
  }
  // Whoever starts the run cannot know what a tool will return, or write what the agent would.
  const auto takes_judgment = [&](const Walk& walk, Value value) {
    const Value sample = value.is_array() ? value.at(0) : value;
    return is_prose(value) ||
           (sample.is_string() && is_identifying(sample) && was_returned(draft, walk, sample));
  };
  const std::string type = common_type(targets.values);
  const bool can_ask = targets.is_always_given() && !type.empty();
  if (!can_ask || share_where(targets, takes_judgment) < 0.5) {
    auto input = as_input(draft, targets);
    if (input || !can_ask || draft.procedure.inputs.size() >= most_inputs) {
      return input;
    }
  }
  const Slot answer = draft.add_slot(slug(targets.name));
  out.push_back(draft.ask(answer, draft.values.object({{"type", draft.values.string(type)}}),
                          {Purpose::Type::value, tool, targets.name}));
  for (size_t i = 0; i < targets.walks.size(); ++i) {
    targets.walks[i]->board.set(answer, targets.values[i]);
  }
  draft.scope.push_back(answer);
  return ref(answer);
}

std::optional<Expression> as_input(Draft& draft, const Targets& targets, Value fallback) {
  for (const Input& known : draft.procedure.inputs) {
    if (draft.name_of(known.slot) == targets.name && targets.are_given_by(ref(known.slot))) {
      return ref(known.slot);
    }
  }
  if (draft.procedure.inputs.size() >= most_inputs) {
    return std::nullopt;
  }
  const Walk& first = *targets.walks.front();
  const Input input{.fallback = fallback,
                    .tool = draft.tool_name(draft.head(first)),
                    .argument = targets.name,
                    .occurrence = occurrence_of(draft, first)};
  const auto is_recorded = [&](const Walk* walk, Value value) {
    return recorded_input(input, "", draft.corpus, *walk->episode) == value;
  };
  return std::ranges::equal(targets.walks, targets.values, is_recorded)
             ? std::optional(ref(draft.add_input(input, targets.name)))
             : std::nullopt;
}

bool are_typed(const Draft& draft, const Targets& targets) {
  return share_where(targets, [&](const Walk& walk, Value value) {
           return was_typed(draft, walk, value);
         }) >= 0.9;
}

std::vector<Walks> group_by_source(const Draft& draft, const Targets& targets) {
  constexpr size_t most_sources = 6;
  constexpr size_t probes = 4;
  std::vector<size_t> left(targets.walks.size());
  std::iota(left.begin(), left.end(), 0);
  const auto fits = [&](const Expression& source, size_t i) {
    return evaluate(source, targets.walks[i]->board) == targets.values[i];
  };
  std::vector<Expression> sources;
  while (!left.empty() && sources.size() < most_sources) {
    std::vector<Expression> candidates;
    for (const size_t i : left | std::views::take(probes)) {
      std::ranges::move(refs_to(draft, targets, i), std::back_inserter(candidates));
      candidates.push_back(constant(targets.values[i]));
    }
    std::erase_if(candidates, [](const Expression& source) {
      return std::ranges::any_of(source.path.steps,
                                 [](Step step) { return is_position(step) && step.operand != 0; });
    });
    sources.push_back(std::ranges::max(candidates, {}, [&](const Expression& source) {
      return std::ranges::count_if(left, [&](size_t i) { return fits(source, i); });
    }));
    std::erase_if(left, [&](size_t i) { return fits(sources.back(), i); });
  }
  std::vector<Walks> groups(sources.size());
  for (size_t i = 0; i < targets.walks.size(); ++i) {
    const auto is_source = [&](const Expression& source) { return fits(source, i); };
    if (std::ranges::count_if(sources, is_source) == 1) {
      groups[static_cast<size_t>(std::ranges::find_if(sources, is_source) - sources.begin())]
          .push_back(targets.walks[i]);
    }
  }
  std::erase(groups, Walks());
  std::ranges::stable_sort(groups, std::greater(), &Walks::size);
  return groups;
}

std::string common_type(std::span<const Value> values) {
  std::set<std::string_view> types;
  for (const Value value : values) {
    if (value) {
      types.insert(type_name(value));
    }
  }
  if (types.contains("number")) {
    types.erase("integer");
  }
  return types.size() == 1 ? std::string(*types.begin()) : "";
}

}  // namespace hame::staticize
