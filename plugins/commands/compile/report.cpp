#include "report.hpp"

#include <hame/base/table.hpp>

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

void print_hints(Value checked, const std::string& capture, const CompilerOptions& options) {
  if (checked["unlabelled_episodes"].number() > 0) {
    fmt::print(
        "Episodes with no outcome were not used ({}). Label them with `hame capture outcome {} "
        "EPISODE... --reward 1` (or --all), or pass --assume-success.\n",
        checked["unlabelled_episodes"].text(), capture);
  }
  if (checked["failed_episodes_reproduced"].number() > 0) {
    fmt::print("The procedure also does just what some failed episodes did ({}).\n",
               checked["failed_episodes_reproduced"].text());
  }
  if (checked["status"].text() != "passed") {
    return;
  }
  if (4 * checked["calls_without_model"].number() < checked["recorded_calls"].number()) {
    fmt::print("Little of this capture compiles: most of its calls take a model's judgment.\n");
  }
  if (options.read_only.empty() && checked["episodes_reproduced_without_model"].number() <
                                       checked["successful_episodes"].number()) {
    fmt::print(
        "Every tool was taken for a write. Naming the others with --read-only may let more "
        "compile.\n");
  }
}

}  // namespace

void print_report(Value report, const std::string& capture, const CompilerOptions& options,
                  const std::string& written) {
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
  print_hints(checked, capture, options);
  if (!written.empty()) {
    fmt::print("Wrote {0}. `hame package inspect {0}` shows the procedure.\n", written);
  } else {
    fmt::print("No package was written{}.\n", status == "failed" ? "" : "; --out FILE writes one");
  }
}

}  // namespace hame::compile
