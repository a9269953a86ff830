#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/habit/tool_names.hpp>

#include "report.hpp"

namespace hame::compile {
namespace {

std::string compile_command(const Request& request, const std::vector<std::string>& reads) {
  return fmt::format(
      "hame compile {}{} --read-only {} --out {}", shell_word(request.capture),
      request.options.assume_success ? " --assume-success" : "",
      shell_word(fmt::to_string(fmt::join(reads, ","))),
      shell_word(request.out.empty() ? slug(request.capture) + ".jdsl" : request.out));
}

void suggest_reads(Value writes, const Request& request) {
  constexpr size_t most_shown = 60;
  std::vector<std::string> reads;
  std::vector<std::string> others;
  for (const Value tool : writes.items()) {
    (habit::is_named_like_a_read(tool.text()) ? reads : others).push_back(printable(tool.text()));
  }
  if (!request.options.read_only.empty()) {
    if (!reads.empty()) {
      fmt::print("These are named like reads, but --read-only does not match them: {}\n",
                 fmt::join(reads, ", "));
    }
    return;
  }
  others.resize(std::min(others.size(), most_shown));
  fmt::print("Every tool was taken for a write, so nothing can be a habit. ");
  if (reads.empty()) {
    fmt::print("Name with --read-only those of these that change nothing: {}\n",
               fmt::join(others, ", "));
    return;
  }
  fmt::print(
      "These are named like reads. Check that none of them changes anything, and then run:\n  "
      "{}\n",
      compile_command(request, reads));
  if (!others.empty()) {
    fmt::print("Add any of the others that change nothing: {}\n", fmt::join(others, ", "));
  }
}

}  // namespace

void print_hints(Value report, const Request& request) {
  const Value checked = report["verification"];
  if (checked["unlabelled_episodes"].number() > 0) {
    fmt::print(
        "Episodes with no outcome were not used ({0}). Label them with `hame capture outcome {1} "
        "EPISODE... --reward 1`, or pass --assume-success. If nearly all went well, run:\n"
        "  hame capture outcome {1} --unlabelled --reward 1\n",
        checked["unlabelled_episodes"].text(), shell_word(request.capture));
  }
  if (checked["failed_episodes_reproduced"].number() > 0) {
    fmt::print("The procedure also does just what some failed episodes did ({}).\n",
               checked["failed_episodes_reproduced"].text());
  }
  if (checked["status"].text() == "passed" &&
      4 * checked["calls_without_model"].number() < checked["recorded_calls"].number()) {
    fmt::print("Little of this capture compiles: most of its calls take a model's judgment.\n");
  }
  const bool has_habits = report["habits"].number() > 0;
  if (!has_habits && report["taken_for_writes"].size() > 0) {
    suggest_reads(report["taken_for_writes"], request);
  }
  if (!report["package"].is_string()) {
    fmt::print("No package was written{}.\n",
               checked["status"].text() == "failed" ? "" : "; --out FILE writes one");
    return;
  }
  fmt::print("Wrote {}. `hame package inspect {}` shows the procedure.\n", request.out,
             shell_word(request.out));
  if (has_habits) {
    fmt::print(
        "To use its habits, point your agent's base URL at:\n"
        "  hame package proxy {} --port 8080 --upstream YOUR_PROVIDERS_URL/v1\n",
        shell_word(request.out));
  }
}

}  // namespace hame::compile
