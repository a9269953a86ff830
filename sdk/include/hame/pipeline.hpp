// Asks the core to run passes.
#pragma once

#include <map>

#include <hame/abi/pipeline.h>
#include <hame/services.hpp>
#include <hame/value.hpp>

namespace hame {

struct PipelineResult {
  std::map<std::string, std::string> artifacts;
  std::string dumps;
  std::string timings;  // a line for each pass: its name, a space, its seconds
};

struct Pipeline {
  std::vector<std::string> passes;
  std::vector<std::string> options;  // PASS.KEY=VALUE
  std::vector<std::string> dump_after;
  std::map<std::string, std::string_view> inputs;
  std::vector<std::string> outputs;
  std::string mask;  // a byte for each episode; empty means all

  // Throws unless every pass exists and gets what it needs. The inputs' bytes are not read.
  void check(const Services& services) const { submit(services, nullptr); }

  PipelineResult run(const Services& services, Values values) const {
    return submit(services, values.table());
  }

 private:
  PipelineResult submit(const Services& services, hame_values* values) const {
    PipelineResult result;
    std::vector<hame_pipeline_input> given;
    given.reserve(inputs.size());
    for (const auto& [artifact, bytes] : inputs) {
      given.push_back({artifact.c_str(), abi::borrow(bytes)});
    }
    std::vector<hame_pipeline_output> wanted;
    wanted.reserve(outputs.size());
    for (const std::string& artifact : outputs) {
      wanted.push_back({artifact.c_str(), abi::sink_into(result.artifacts[artifact])});
    }
    const auto pass_list = abi::c_strings(passes);
    const auto option_list = abi::c_strings(options);
    const auto dump_list = abi::c_strings(dump_after);
    const hame_pipeline request{
        .passes = pass_list.data(),
        .options = option_list.data(),
        .dump_after = dump_list.data(),
        .inputs = given.data(),
        .input_count = given.size(),
        .outputs = wanted.data(),
        .output_count = wanted.size(),
        .values = values,
        .mask = abi::borrow(mask),
        .dumps = abi::sink_into(result.dumps),
        .timings = abi::sink_into(result.timings),
        .check_only = values ? 0 : 1,
    };
    const hame_services* core = services.table();
    abi::checked([&](hame_sink error) { return core->run_pipeline(core->self, &request, error); });
    return result;
  }
};

}  // namespace hame
