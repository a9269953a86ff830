#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/habit/habits.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

namespace hame::habit {
namespace {

constexpr std::string_view format_name = "hame.habits.v1";
constexpr std::array origin_names{"constant", "result", "argument", "user_text", "result_text"};
constexpr std::array spelling_names{"as_typed", "lower", "upper", "number"};

template <class Read>
auto list_of(Value json, Read read) {
  if (json && !json.is_array()) {
    throw Error(fmt::format("{:.40} must be a list", to_json(json)));
  }
  std::vector<decltype(read(json))> items;
  items.reserve(json.size());
  for (const Value item : json.items()) {
    items.push_back(read(item));
  }
  return items;
}

std::string read_text(Value json) {
  if (!json.is_string()) {
    throw Error(fmt::format("{:.40} must be text", to_json(json)));
  }
  return json.str();
}

std::vector<std::string> read_texts(Value json) {
  return list_of(json, read_text);
}

template <class Enum, size_t Count>
Enum read_name(Value json, const std::array<const char*, Count>& names) {
  const auto* found = std::ranges::find(names, json.text());
  if (found == names.end()) {
    throw Error(fmt::format("{:.40} must be one of {}", to_json(json), fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

float read_float(Value json) {
  if (!json.is_number()) {
    throw Error(fmt::format("{:.40} must be a number", to_json(json)));
  }
  return static_cast<float>(std::clamp(json.number(), -1e30, 1e30));
}

Evidence read_evidence(Value json) {
  const auto count = [&](const char* key) {
    return static_cast<size_t>(std::clamp(json[key].number(), 0.0, 1e15));
  };
  return {std::clamp(json["chance"].number(), 0.0, 1.0), count("tasks"), count("right"),
          count("tried")};
}

Rule read_rule(Value json) {
  const auto read_test = [](Value test) {
    const bool holds = !test["below"];
    return Test{read_text(test["sign"]), read_float(test[holds ? "at_least" : "below"]), holds};
  };
  return {list_of(json["when"], read_test), read_evidence(json)};
}

Scorecard read_scorecard(Value json) {
  if (!json) {
    return {};
  }
  const auto read_weight = [](Value each) {
    return Scorecard::Weight{{read_text(each["sign"]), read_float(each["at_least"])},
                             read_float(each["weight"])};
  };
  Scorecard card{read_float(json["bias"]), list_of(json["weights"], read_weight),
                 read_float(json["least_chance"]), read_evidence(json)};
  card.sort();
  return card;
}

Origin read_origin(Value json) {
  return {read_name<Origin::Type>(json["from"], origin_names),
          to_json(json["value"]),
          json["tool"].str(),
          read_texts(json["route"]),
          read_texts(json["shapes"]),
          read_scorecard(json["finder"]),
          json["spelling"] ? read_name<Spelling>(json["spelling"], spelling_names)
                           : Spelling::as_typed};
}

Habit read_habit(Value json) {
  const auto read_binding = [](Value binding) {
    if (binding["place"].size() == 0) {
      throw Error("an argument needs its `place`");
    }
    return Binding{read_texts(binding["place"]), read_origin(binding),
                   list_of(binding["vouchers"], read_origin)};
  };
  return {read_text(json["tool"]),
          list_of(json["arguments"], read_binding),
          list_of(json["after"], read_texts),
          read_texts(json["not_after"]),
          list_of(json["rules"], read_rule),
          read_scorecard(json["scorecard"]),
          json["result_tokens"].number()};
}

struct Writer {
  Value evidence(const Evidence& of) const {
    return make.object({{"chance", make.number(of.chance)},
                        {"tasks", make.number(of.tasks)},
                        {"right", make.number(of.right)},
                        {"tried", make.number(of.tried)}});
  }

  Value test(const Test& one, Value weight = {}) const {
    return make.object({{"sign", make.string(one.sign)},
                        {one.holds ? "at_least" : "below", make.number(one.least)},
                        {"weight", weight}});
  }

  Value rules(const std::vector<Rule>& all) const {
    return make.array_of(all, [&](const Rule& rule) {
      return with_members(
          evidence(rule.evidence),
          {{"when", make.array_of(rule.tests, [&](const Test& one) { return test(one); })}});
    });
  }

  Value scorecard(const Scorecard& card) const {
    const auto weight = [&](const Scorecard::Weight& each) {
      return test(each.test, make.number(each.weight));
    };
    return with_members(evidence(card.evidence),
                        {{"least_chance", make.number(card.least_chance)},
                         {"bias", make.number(card.bias)},
                         {"weights", make.array_of(card.weights, weight)}});
  }

  Value origin(const Origin& from, Value place = {}, Value vouchers = {}) const {
    const auto for_text = [&](Value value) { return from.is_text() ? value : Value(); };
    const bool is_constant = from.type == Origin::Type::constant;
    return make.object(
        {{"place", place},
         {"from", make.string(origin_names.at(static_cast<size_t>(from.type)))},
         {"value", is_constant ? make.parse(from.json) : Value()},
         {"tool", from.tool.empty() ? Value() : make.string(from.tool)},
         {"route", is_constant || from.is_text() ? Value() : make.strings(from.route)},
         {"shapes", for_text(make.strings(from.shapes))},
         {"spelling",
          for_text(make.string(spelling_names.at(static_cast<size_t>(from.spelling))))},
         {"finder", for_text(scorecard(from.finder))},
         {"vouchers", vouchers}});
  }

  Value habit(const Habit& one) const {
    const auto binding = [&](const Binding& each) {
      const Value vouchers =
          make.array_of(each.vouchers, [&](const Origin& by) { return origin(by); });
      return origin(each.origin, make.strings(each.place),
                    each.vouchers.empty() ? Value() : vouchers);
    };
    return make.object(
        {{"tool", make.string(one.tool)},
         {"arguments", make.array_of(one.bindings, binding)},
         {"after",
          make.array_of(one.after, [&](const auto& tools) { return make.strings(tools); })},
         {"not_after", make.strings(one.not_after)},
         {"result_tokens", make.number(std::round(one.result_tokens))},
         {"rules", rules(one.rules)},
         {"scorecard", one.scorecard.is_used() ? scorecard(one.scorecard) : Value()}});
  }

  Values make;
};

}  // namespace

bool Habits::is_read(std::string_view tool) const {
  return matches_any(read_only, std::string(tool));
}

Habits read_habits(Value json, const std::string& package) try {
  if (json && json["format"].text() != format_name) {
    throw Error(fmt::format("their format is not {}", format_name));
  }
  Habits habits{read_texts(json["read_only"]), list_of(json["habits"], read_habit)};
  for (const Habit& habit : habits.habits) {
    if (!habits.is_read(habit.tool)) {
      throw Error(fmt::format("a habit calls {}, which is not read-only", printable(habit.tool)));
    }
  }
  return habits;
} catch (const Error& error) {
  throw Error(fmt::format("{} has habits that are not sound: {}; get or compile it again", package,
                          error.what()));
}

Value to_value(const Habits& habits, Values make) {
  return make.object({{"format", make.string(format_name)},
                      {"read_only", make.strings(habits.read_only)},
                      {"habits", make.array_of(habits.habits, [&](const Habit& habit) {
                         return Writer{make}.habit(habit);
                       })}});
}

}  // namespace hame::habit
