#include "cluster.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/settings.hpp>

namespace hame::slurm {
namespace {

constexpr double answer_seconds = 120;

std::vector<std::string> sbatch_words(const Services& services, double seconds) {
  const Settings settings(services, "runners.slurm");
  settings.allow_only({"partition", "cpus", "memory", "gpus", "time", "options"});
  // A job that Slurm ran again would start from what the first run left.
  std::vector<std::string> words{"sbatch",       "--parsable",         "--nodes=1",
                                 "--ntasks=1",   "--no-requeue",       "--chdir=/",
                                 "--export=ALL", "--output=/dev/null", "--error=/dev/null"};
  if (seconds > 0) {
    words.push_back(fmt::format("--time={:.0f}", std::ceil(seconds / 60) + 1));
  }
  for (const auto& [key, flag] : {std::pair{"partition", "--partition="},
                                  {"cpus", "--cpus-per-task="},
                                  {"memory", "--mem="},
                                  {"gpus", "--gres=gpu:"},
                                  {"time", "--time="}}) {
    const std::string value = settings.text(key);
    if (!value.empty() && (value != "0" || key != std::string_view("gpus"))) {
      words.push_back(flag + value);
    }
  }
  for (const std::string& option : settings.texts("options")) {
    if (option.starts_with("-M") || option.starts_with("--clusters")) {
      throw Error(
          "squeue would not find a job of --clusters; set SLURM_CLUSTERS, and take it out of the "
          "config's runners.slurm.options");
    }
    words.push_back(option);
  }
  return words;
}

std::string run_sbatch(const Program& sbatch, std::string_view script) {
  const ProgramResult result = run_program(sbatch, script, answer_seconds);
  const auto is_said = [&](const char* sign) { return result.err.contains(sign); };
  if (result.timed_out ||
      (result.exit_code != 0 &&
       std::ranges::any_of(std::array{"Unable to contact", "timed out", "temporarily"},
                           is_said))) {
    throw Unreachable(fmt::format("Slurm does not answer: {}", trim(result.err)));
  }
  if (result.exit_code != 0) {
    throw Error(fmt::format("Slurm takes no job; check the config's runners.slurm:\n{}",
                            trim(result.err)));
  }
  return result.out;
}

// A user's SQUEUE_PARTITION or SCANCEL_STATE would filter the job away.
ProgramResult ask_about(const std::string& name, std::vector<std::string> words) {
  Variables environment = current_variables();
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("SQUEUE_") || variable.first.starts_with("SCANCEL_");
  });
  words.insert(words.end(), {"--name=" + name, fmt::format("--user={}", getuid())});
  return run_program({words, environment}, "", answer_seconds);
}

}  // namespace

void test_request(const Services& services, double seconds) {
  std::vector<std::string> words = sbatch_words(services, seconds);
  words.emplace_back("--test-only");
  run_sbatch({words}, "#!/bin/sh\n");
}

std::string submit(const Services& services, const Batch& batch) {
  std::vector<std::string> words = sbatch_words(services, batch.seconds);
  words.insert(words.end(), {"--job-name=" + batch.name, "/dev/stdin"});
  words.insert(words.end(), batch.arguments.begin(), batch.arguments.end());
  // The job inherits sbatch's environment, so Hame writes no secret to a file.
  const std::string printed = run_sbatch({words, batch.environment}, batch.script);
  const auto lines = split(printed, "\n");
  if (lines.empty() || !is_digit(lines.back().front())) {
    throw Error("sbatch printed no job id: " + printed);
  }
  return std::string(lines.back().substr(0, lines.back().find(';')));
}

std::optional<std::map<std::string, std::string>> states_of(const std::string& name) {
  const ProgramResult result =
      ask_about(name, {"squeue", "--all", "--noheader", "--states=all", "--format=%i %T"});
  if (result.exit_code != 0) {
    return std::nullopt;
  }
  std::map<std::string, std::string> states;
  for (const std::string_view line : lines_of(result.out)) {
    if (const auto words = split(line, " "); words.size() == 2) {
      states.emplace(words[0], words[1]);
    }
  }
  return states;
}

bool is_over(std::string_view state) {
  return contains(std::array{"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY",
                             "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "DEADLINE", "REVOKED"},
                  state);
}

bool cancel_all(const std::string& name) {
  return ask_about(name, {"scancel"}).exit_code == 0;
}

}  // namespace hame::slurm
