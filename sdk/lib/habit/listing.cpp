#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/habit/habits.hpp>

namespace hame::habit {
namespace {

std::string describe(const Origin& origin) {
  Route route = origin.route;
  route.insert(route.begin(),
               origin.tool + (origin.type == Origin::Type::argument ? "(...)" : ""));
  switch (origin.type) {
    case Origin::Type::constant:
      return origin.json;
    case Origin::Type::user_text:
      return "<typed by the user>";
    case Origin::Type::result_text:
      return fmt::format("<in the text of {}>", origin.tool);
    default:
      return to_string(route);
  }
}

std::string describe_test(const Test& test) {
  return test.least == 1
             ? fmt::format("{}[{}]", test.holds ? "" : "not ", test.sign)
             : fmt::format("[{}] {} {:.4g}", test.sign, test.holds ? ">=" : "<", test.least);
}

}  // namespace

std::string to_string(const Route& route) {
  std::string text;
  for (const std::string& step : route) {
    text.append(text.empty() || step == each_item || step == each_key ? "" : ".").append(step);
  }
  return text;
}

std::string describe(const Habit& habit) {
  std::vector<std::string> arguments;
  arguments.reserve(habit.bindings.size());
  for (const Binding& binding : habit.bindings) {
    arguments.push_back(to_string(binding.place) + "=" + describe(binding.origin));
  }
  return fmt::format("{}({})", habit.tool, fmt::join(arguments, ", "));
}

std::string describe_preconditions(const Habit& habit) {
  std::vector<std::string> parts;
  parts.reserve(habit.after.size());
  for (const auto& tools : habit.after) {
    parts.push_back(fmt::format("only after {}", fmt::join(tools, " or ")));
  }
  if (!habit.not_after.empty()) {
    parts.push_back(fmt::format("never after {}", fmt::join(habit.not_after, " or ")));
  }
  for (const Binding& binding : habit.bindings) {
    for (const Origin& voucher : binding.vouchers) {
      parts.push_back(fmt::format("never once {} is known", describe(voucher)));
    }
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string describe_tests(const Rule& rule) {
  std::vector<std::string> parts;
  std::ranges::transform(rule.tests, std::back_inserter(parts), describe_test);
  return parts.empty() ? "always" : fmt::format("if {}", fmt::join(parts, " and "));
}

std::string describe_weights(const Scorecard& scorecard) {
  constexpr size_t shown = 5;
  auto weights = scorecard.weights;
  std::ranges::stable_sort(weights, std::greater(),
                           [](const auto& each) { return std::abs(each.weight); });
  std::string text =
      fmt::format("if {} add up to {:.0f}%: {:+.1f}", counted(weights.size(), "weight"),
                  100 * scorecard.least_chance, scorecard.bias);
  for (size_t i = 0; i < std::min(shown, weights.size()); ++i) {
    text += fmt::format(", {:+.1f} {}", weights[i].weight, describe_test(weights[i].test));
  }
  return text + (weights.size() > shown ? ", ..." : "");
}

std::string describe(const Evidence& evidence) {
  return fmt::format("right {} of {} times, in {}", evidence.right, evidence.tried,
                     counted(evidence.tasks, "task"));
}

std::string listing(const Habits& habits) {
  std::string text;
  for (const Habit& habit : habits.habits) {
    text += printable(describe(habit)) + "\n";
    if (const std::string needs = describe_preconditions(habit); !needs.empty()) {
      text += fmt::format("  {}\n", printable(needs));
    }
    for (const Rule& rule : habit.rules) {
      text +=
          fmt::format("  {}  # {}\n", printable(describe_tests(rule)), describe(rule.evidence));
    }
    if (const Scorecard& card = habit.scorecard; card.is_used()) {
      text +=
          fmt::format("  {}  # {}\n", printable(describe_weights(card)), describe(card.evidence));
    }
  }
  return text;
}

}  // namespace hame::habit
