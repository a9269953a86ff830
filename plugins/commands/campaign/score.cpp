#include "score.hpp"

#include <cmath>

#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/journal/layout.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/stage/wording.hpp>
#include <hame/value/table.hpp>

namespace hame::campaign {
namespace {

// "" if the file cannot be run.
std::string command_for(const fs::path& folder, const fs::path& name) {
  const fs::path file = folder / name;
  if (!fs::is_regular_file(file)) {
    return "";
  }
  std::string word = shell_word((evaluation_name / name).native());
  if (name.extension() == ".py") {
    return (find_program("python3") || !find_program("python") ? "python3 " : "python ") + word;
  }
  const std::string head = read_file(file, 4);
  if ((fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none &&
      (head.starts_with("#!") || head == "\177ELF")) {
    return word;
  }
  return name.extension() != ".sh" ? "" : (find_program("bash") ? "bash " : "sh ") + word;
}

// A case is a number, or an object with a `score`. In a list it is known by its name or its place.
std::map<std::string, double> read_cases(Value cases) {
  std::map<std::string, double> scores;
  const auto add = [&](const std::string& name, Value one) {
    if (const Value score = one.is_object() ? one["score"] : one;
        score.is_number() && std::isfinite(score.number())) {
      scores[name] = score.number();
    }
  };
  if (cases.is_object()) {
    for (const auto [name, one] : cases.members()) {
      add(name.str(), one);
    }
    return scores;
  }
  for (size_t place = 0; const Value one : cases.items()) {
    const Value name = first_of({one["name"], one["id"], one["case"], one["seed"]});
    add(name ? name.str() : std::to_string(place), one);
    ++place;
  }
  return scores;
}

// The line may be rounded, so the two agree within half of its last digit.
double tolerance(const std::string& printed, double score) {
  std::string decimals;
  int exponent = 0;
  RE2::PartialMatch(printed, R"(\.(\d*))", &decimals);
  RE2::PartialMatch(printed, R"([eE]([-+]?\d+))", &exponent);
  return 0.5 * std::pow(10.0, exponent - static_cast<double>(decimals.size())) +
         1e-12 * std::abs(score);
}

}  // namespace

std::string evaluator_command(const fs::path& folder, const Launch& launch) {
  if (!launch.evaluate.empty()) {
    return launch.evaluate;
  }
  std::string named;
  if (!RE2::PartialMatch(launch.brief.measured_by, R"(kapso_evaluation/([\w./-]*\w))", &named)) {
    RE2::PartialMatch(launch.brief.measured_by, R"(([\w-]+\.(?:py|sh))\b)", &named);
  }
  for (const char* name : {named.c_str(), "evaluate.py", "evaluate.sh", "evaluate"}) {
    if (std::string command = command_for(folder, name); !command.empty()) {
      return command;
    }
  }
  std::vector<std::string> commands;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (std::string command = command_for(folder, entry.path().filename()); !command.empty()) {
      commands.push_back(command);
    }
  }
  if (commands.size() != 1) {
    throw Error(
        fmt::format("{} has no evaluate.py; add one, or pass --evaluate with the command "
                    "that runs the evaluator, such as 'sh kapso_evaluation/score.sh'",
                    folder.string()));
  }
  return commands.front();
}

Measured read_score(std::string_view output, const std::optional<std::string>& result) {
  const auto lines = split(trim(without_bom(output)), "\r\n");
  const std::string last(lines.empty() ? "" : trim(lines.back()));
  Measured run;
  std::string printed;
  if (!RE2::FullMatch(last, R"((.{1,200}?)\s*:\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))",
                      &run.metric, &printed) ||
      !RE2::FullMatch(printed, "(.*)", &run.score)) {
    return {.failure =
                fmt::format("the evaluator's last line must be `name: number`, and it is `{}`",
                            one_line(last, 200))};
  }
  // Such a number stands in for a failure, and its square would overflow.
  if (std::abs(run.score) > 1e100) {
    return {.failure = fmt::format("the score {} is beyond ±1e100", printed)};
  }
  if (!result) {
    return run;
  }
  const ValueTable table;
  const Value document = table.try_parse(without_bom(*result));
  const Value score = document["score"];
  if (!score.is_number()) {
    return {.failure =
                "kapso_evaluation/result.json must be a JSON object whose `score` is a number, of "
                "at most 64 MiB and 512 levels"};
  }
  if (std::abs(score.number() - run.score) > tolerance(printed, run.score)) {
    return {
        .failure = fmt::format(
            "kapso_evaluation/result.json has the score {}, and the evaluator's last line has {}",
            score.str(), printed)};
  }
  run.cases = read_cases(document["cases"]);
  return run;
}

}  // namespace hame::campaign
