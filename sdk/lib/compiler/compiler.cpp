#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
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

Compiler::Compiler(const Services& services, const CompilerOptions& options, Values values)
    : services_(services),
      options_(options),
      values_(values),
      settings_(settings_of(options, values)) {}

Pipeline Compiler::pipeline_for(const std::vector<Event>& events,
                                std::vector<std::string> outputs) const {
  Pipeline pipeline{options_.passes,
                    options_.pass_options,
                    options_.dump_after,
                    {{settings_artifact, settings_}, {Event::artifact, bytes_of(events)}},
                    std::move(outputs)};
  for (const std::string& replacement : options_.replacements) {
    replace_pass(replacement, pipeline);
  }
  return pipeline;
}

void Compiler::check(std::vector<std::string> outputs) const {
  pipeline_for({}, std::move(outputs)).check(services_);
}

std::vector<Event> Compiler::read_capture(const std::string& capture) const {
  const Stopwatch reading;
  std::vector<Event> events = Store(services_).read_events(capture, values_);
  if (options_.time_passes) {
    show_timings(services_, fmt::format("(reading) {}", reading.seconds()));
  }
  return events;
}

Artifacts Compiler::run(const std::vector<Event>& events, std::vector<std::string> outputs) const {
  PipelineResult result = pipeline_for(events, std::move(outputs)).run(services_, values_);
  services_.progress("", 1, 1);
  fmt::print(options_.json ? stderr : stdout, "{}", result.dumps);
  if (options_.time_passes) {
    show_timings(services_, result.timings);
  }
  return std::move(result.artifacts);
}

Artifacts Compiler::normalize(const std::vector<Event>& events) const {
  Pipeline first = pipeline_for(
      events, {Episode::artifact, Call::artifact, Message::artifact, Companion::artifact});
  first.passes.resize(1);
  first.dump_after.clear();
  std::erase_if(first.options, [&](const std::string& option) {
    return !option.starts_with(first.passes.front() + ".");
  });
  return first.run(services_, values_).artifacts;
}

std::string Compiler::package(const std::vector<Event>& events, const std::string& mask) const {
  Pipeline pipeline = pipeline_for(events, {package_artifact});
  pipeline.dump_after.clear();
  pipeline.mask = mask;
  return pipeline.run(services_, values_).artifacts.at(package_artifact);
}

Artifacts run_passes(const Services& services, const std::string& capture,
                     const CompilerOptions& options, std::vector<std::string> outputs,
                     Values values) {
  const Compiler compiler(services, options, values);
  compiler.check(outputs);
  return compiler.run(compiler.read_capture(capture), std::move(outputs));
}

}  // namespace hame
