#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/compiler/compiler.hpp>
#include <hame/store/store.hpp>
#include <hame/value/json.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

void replace_pass(const std::string& replacement, std::string_view where, Pipeline& pipeline) {
  const size_t equals = replacement.find('=');
  const std::string old_name = replacement.substr(0, equals);
  if (equals == std::string::npos || !std::ranges::contains(pipeline.passes, old_name)) {
    throw UsageError(fmt::format("{} {}: write PASS=OTHER, where PASS is one of {}{}", where,
                                 replacement, fmt::join(pipeline.passes, ", "),
                                 equals != std::string::npos && contains(stock_passes, old_name)
                                     ? "; the config or an earlier flag took " + old_name + " out"
                                     : ""));
  }
  std::ranges::replace(pipeline.passes, old_name, replacement.substr(equals + 1));
  std::ranges::replace(pipeline.dump_after, old_name, replacement.substr(equals + 1));
}

Value record_of_passes(const std::vector<PluginInfo>& known, const Pipeline& pipeline,
                       Values make) {
  return make.array_of(pipeline.passes, [&](const std::string& name) {
    const auto pass = std::ranges::find(known, name, &PluginInfo::name);
    std::vector<std::string> options;
    for (const std::string& option : pipeline.options) {
      if (option.starts_with(name + ".")) {
        options.push_back(option.substr(name.size() + 1));
      }
    }
    return make.object({{"name", make.string(name)},
                        {"version", make.string(pass == known.end() ? "" : pass->version)},
                        {"options", options.empty() ? Value() : make.strings(options)}});
  });
}

std::string settings_of(const CompilerOptions& options, Value passes) {
  const Values make = passes.values();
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
      {"passes", passes},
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

CompilerOptions configured_options(const Services& services) {
  const Settings settings(services, "compiler");
  settings.allow_only({"passes", "replace", "options"});
  Pipeline pipeline{settings.texts("passes")};
  pipeline.passes = pipeline.passes.empty() ? stock_passes : pipeline.passes;
  for (const std::string& replacement : settings.texts("replace")) {
    replace_pass(replacement, "the config's compiler.replace", pipeline);
  }
  return {.passes = pipeline.passes, .configured = settings.texts("options")};
}

Compiler::Compiler(const Services& services, const CompilerOptions& options,
                   const ValueTable& values)
    : services_(services), options_(options), values_(values), settings_("{}") {
  const std::vector<PluginInfo> known = services.list("pass");
  for (const std::string& option : options.configured) {
    if (!std::ranges::contains(known, option.substr(0, option.find('.')), &PluginInfo::name)) {
      throw Error(
          fmt::format("the config's compiler.options has {}, which is for no pass that "
                      "`hame plugin list` shows; write PASS.KEY=VALUE",
                      option));
    }
  }
  settings_ = settings_of(options, record_of_passes(known, pipeline_for({}, {}), values));
}

Pipeline Compiler::pipeline_for(const std::vector<Event>& events,
                                std::vector<std::string> outputs) const {
  Pipeline pipeline{options_.passes,
                    options_.pass_options,
                    options_.dump_after,
                    {{settings_artifact, settings_}, {Event::artifact, bytes_of(events)}},
                    std::move(outputs)};
  for (const std::string& replacement : options_.replacements) {
    replace_pass(replacement, "--replace", pipeline);
  }
  for (const std::string& option : options_.configured) {
    const auto is_overridden = [&](const std::string& given) {
      return given.starts_with(option.substr(0, option.find('=') + 1));
    };
    if (contains(pipeline.passes, option.substr(0, option.find('.'))) &&
        std::ranges::none_of(options_.pass_options, is_overridden)) {
      pipeline.options.push_back(option);
    }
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
                     const ValueTable& values) {
  const Compiler compiler(services, options, values);
  compiler.check(outputs);
  return compiler.run(compiler.read_capture(capture), std::move(outputs));
}

}  // namespace hame
