#include "report.hpp"

#include <hame/base/table.hpp>
#include <hame/trial/figures.hpp>

namespace hame::compile {
namespace {

std::string percent(double share) {
  return fmt::format("{:.0f}%", 100 * share);
}

std::string part_of(Value part, Value whole) {
  return fmt::format("{} of {} ({})", part.text(), whole.text(),
                     percent(whole.number() > 0 ? part.number() / whole.number() : 0));
}

std::string listed(Value names) {
  return names.size() == 0
             ? "none"
             : fmt::format("{}",
                           fmt::join(names.items() | std::views::transform(&Value::text), ", "));
}

void print_figures(Value report) {
  const Value checked = report["verification"];
  const Value stats = report["stats"];
  print_table(
      {
          {"Episodes reproduced",
           fmt::format("{}, {} of them with no model; the commonest sequence covers {}",
                       part_of(checked["episodes_reproduced"], checked["successful_episodes"]),
                       checked["episodes_reproduced_without_model"].text(),
                       checked["commonest_sequence_episodes"].text())},
          {"Calls made with no model",
           part_of(checked["calls_without_model"], checked["recorded_calls"])},
          {"Replay coverage", part_of(checked["replay_passed"], checked["replay_checks"]) +
                                  " of the procedure's calls were as recorded"},
          {"Deterministic coverage", percent(stats["deterministic_coverage"].number())},
          {"Residual decision burden", percent(stats["residual_decision_burden"].number())},
          {"Exact dataflow refs", stats["exact_dataflow_refs"].str()},
          {"Inputs", listed(stats["inputs"])},
          {"Tools", listed(report["required_capabilities"])},
      },
      "  ");
}

void print_residue(Value residue) {
  std::map<std::string, size_t> episodes;
  for (const Value each : residue.items()) {
    episodes[each["what"].str()] += static_cast<size_t>(each["episodes"].number());
  }
  std::vector<std::pair<std::string, size_t>> commonest(episodes.begin(), episodes.end());
  std::ranges::stable_sort(commonest, std::greater(),
                           [](const auto& entry) { return entry.second; });
  TableRows rows;
  for (const auto& [what, count] : commonest) {
    rows.push_back({counted(count, "time"), what});
  }
  if (!rows.empty()) {
    fmt::print("Left to a model:\n");
    print_table(rows, "  ");
  }
}

void print_estimate(Value figures) {
  if (figures["package"]) {
    fmt::print("On tasks that it has not seen ({}, in {} folds):\n",
               counted(static_cast<size_t>(figures["episodes"].number()), "episode"),
               figures["folds"].text());
    trial::print_figures(figures, "  ");
  } else if (figures["tasks"].number() == 1) {
    fmt::print(
        "All episodes are of one task or one customer, so there is no estimate for others.\n");
  }
}

}  // namespace

void print_report(Value report, const Request& request) {
  const CompilerOptions& options = request.options;
  const Value checked = report["verification"];
  const std::string_view status = checked["status"].text();
  if (status == "unchecked") {
    fmt::print(
        "{}: unchecked. The evidence ({} successful of {} episodes) supports no call, so nothing "
        "was checked, and the procedure only hands off.\n",
        options.name, checked["successful_episodes"].text(), checked["episodes"].text());
  } else {
    fmt::print("{}: verification {}, with {} wrong writes.\n", options.name, status,
               checked["wrong_writes"].text());
    for (const Value problem : checked["problems"].items()) {
      fmt::print("  {}\n", printable(problem.text()));
    }
    print_figures(report);
    print_residue(report["left_to_model"]);
  }
  if (checked["successful_episodes"].number() > 0) {
    fmt::print("Habits: {}.\n", report["habits"].text());
  }
  print_estimate(report["cross_validation"]);
  print_hints(report, request);
}

}  // namespace hame::compile
