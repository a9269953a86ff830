#include <algorithm>
#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/compiler/compiler.hpp>
#include <hame/store/store.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

void replace_pass(const std::string& replacement, Pipeline& pipeline) {
  const size_t equals = replacement.find('=');
  const std::string old_name = replacement.substr(0, equals);
  if (equals == std::string::npos || std::ranges::count(pipeline.passes, old_name) == 0) {
    throw UsageError(fmt::format("--replace {}: write PASS=OTHER, where PASS is one of {}",
                                 replacement, fmt::join(pipeline.passes, ", ")));
  }
  std::ranges::replace(pipeline.passes, old_name, replacement.substr(equals + 1));
  std::ranges::replace(pipeline.dump_after, old_name, replacement.substr(equals + 1));
}

std::string settings_of(const CompilerOptions& options, Values make) {
  if (!std::isfinite(options.min_reward)) {
    throw UsageError("--min-reward must be a number");
  }
  return to_json(make.object({
      {"name", make.string(options.name)},
      {"read_only",
       make.array_of(options.read_only,
                     [&](const std::string& glob) { return make.string(trim(glob)); })},
      {"min_reward", make.number(options.min_reward)},
      {"assume_success", make.boolean(options.assume_success)},
  }));
}

void show_timings(const Services& services, const std::string& timings) {
  for (const std::string_view line : split(timings, "\n")) {
    const size_t space = line.rfind(' ');
    services.log(fmt::format("{:<14}{:>10.1f} ms", line.substr(0, space),
                             1000 * std::stod(std::string(line.substr(space)))));
  }
}

}  // namespace

std::map<std::string, std::string> run_passes(const Services& services, const std::string& capture,
                                              const CompilerOptions& options,
                                              std::vector<std::string> outputs, Values values) {
  const std::string settings = settings_of(options, values);
  Pipeline pipeline{options.passes,
                    options.pass_options,
                    options.dump_after,
                    {{settings_artifact, settings}, {Event::artifact, ""}},
                    std::move(outputs)};
  for (const std::string& replacement : options.replacements) {
    replace_pass(replacement, pipeline);
  }
  pipeline.check(services);

  const auto start = std::chrono::steady_clock::now();
  const std::vector<Event> events = Store(services).read_events(capture, values);
  const std::chrono::duration<double> reading = std::chrono::steady_clock::now() - start;
  pipeline.inputs[Event::artifact] = bytes_of(events);
  PipelineResult result = pipeline.run(services, values);
  services.progress("", 1, 1);

  fmt::print(options.json ? stderr : stdout, "{}", result.dumps);
  if (options.time_passes) {
    show_timings(services, fmt::format("(reading) {}\n{}", reading.count(), result.timings));
  }
  return std::move(result.artifacts);
}

}  // namespace hame
