// A task for a contest that has its own scorer. The harness's script is its evaluator.
#include <cmath>

#include <fmt/format.h>

#include <hame/base/form.hpp>
#include <hame/base/text.hpp>
#include <hame/document/json.hpp>
#include <hame/harness/store.hpp>

#include "ledger.hpp"
#include "toolkit.hpp"

namespace hame::contest {
namespace {

constexpr const char* scored_brief_form =
#include "scored_brief.md.inc"
    ;

void write_evaluator(const fs::path& script, const fs::path& folder, std::string_view flags) {
  write_file(
      folder / "evaluate.sh",
      fmt::format("exec python3 kapso_evaluation/{} --result kapso_evaluation/result.json{}\n",
                  script.filename().string(), flags));
  fs::copy_file(script, folder / script.filename());
}

}  // namespace

Task make_scored(const Services& services, const InitRequest& request, const Site& site) {
  Problem problem = read_problem(request, site.scratch);
  const Toolkit tools(services, problem, site);
  Toolkit::Words judge = tools.command({"tester"});
  const bool is_interactive = !judge.empty() && !problem.is_batch;
  if (judge.empty()) {
    judge = tools.command({"scorer", "score", "vis"});
  }
  if (judge.empty()) {
    throw Error(
        "the tools have no program named vis, scorer, score or tester, so nothing can give a "
        "score");
  }
  if (!is_interactive) {
    judge.insert(judge.end(), {"{input}", "{output}"});
  }
  const fs::path data = site.root / "data";
  const fs::path holdout = site.root / "holdout";
  tools.generate(problem.public_seeds, problem.public_seeds, data);
  // A campaign's records have each case's name, so the private ones are only numbered.
  Seeds numbers;
  while (numbers.size() < problem.private_seeds.size()) {
    numbers.push_back(std::to_string(numbers.size()));
  }
  tools.generate(problem.private_seeds, numbers, holdout);
  write_file(holdout / "private_seeds.txt",
             fmt::format("{}\n", fmt::join(problem.private_seeds, "\n")));
  fs::copy_file(problem.statement, data / "statement.md");
  write_file(data / descriptor_name,
             indented({{"schema_version", 1},
                       {"kind", "scored"},
                       {"name", problem.name},
                       {"direction", *problem.maximize ? "maximize" : "minimize"},
                       {"seconds", problem.seconds},
                       {"memory_mb", problem.memory_mb},
                       {"scorer", is_interactive ? Json() : Json(judge)},
                       {"tester", is_interactive ? Json(judge) : Json()}}));

  const fs::path script =
      HarnessStore(services).open(harness_name).root / "skills/scorer-cli/scripts/run_seeds.py";
  write_evaluator(script, site.root / "evaluation", "");
  write_evaluator(script, holdout,
                  " --seeds kapso_evaluation/seeds.txt --inputs kapso_evaluation/in");
  // A campaign hides from its sessions what the holdout's links lead to.
  for (size_t count = 0; const fs::path& file : problem.private_files) {
    if (!is_within(file, site.scratch)) {
      fs::create_symlink(file, holdout / fmt::format("source-{}", ++count));
    }
  }

  const char* judge_name = is_interactive ? "interactive tester" : "scorer";
  const size_t most_cases = std::max(problem.public_seeds.size(), problem.private_seeds.size());
  Task task{problem.name, *problem.maximize,
            fill_form(scored_brief_form, {{"direction", *problem.maximize ? "higher" : "lower"},
                                          {"judge", judge_name},
                                          {"seconds", fmt::to_string(*problem.seconds)},
                                          {"memory", fmt::to_string(*problem.memory_mb)},
                                          {"harness", harness_name}}),
            // For the build, and then every case on one core.
            10 + std::ceil(static_cast<double>(most_cases) * (*problem.seconds + 1) / 60),
            problem.notes};
  task.notes.insert(task.notes.begin(),
                    {fmt::format("It has {}, and {} for the holdout.",
                                 counted(problem.public_seeds.size(), "public seed"),
                                 problem.private_seeds.size()),
                     fmt::format("A case has {} s and {} MB. The {} is `{}`.", *problem.seconds,
                                 *problem.memory_mb, judge_name, fmt::join(judge, " "))});
  return task;
}

}  // namespace hame::contest
