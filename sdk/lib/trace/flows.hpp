// An episode's value flows, and their two ends in words. Calls are numbered from `first_call`.
#pragma once

#include <fmt/format.h>

#include <hame/artifacts.hpp>

namespace hame {

inline std::span<const Flow> flows_of(const Episode& episode, std::span<const Flow> all) {
  const auto first = std::ranges::lower_bound(all, episode.first_call, {}, &Flow::call);
  return {first, std::find_if(first, all.end(),
                              [&](const Flow& flow) { return flow.call >= episode.end_call; })};
}

// `origin` is the tool or call that the value came from, and `path` the way into its result.
inline std::string describe_source(Source source, std::string_view origin, std::string_view path) {
  switch (source) {
    case Source::user:
      return "the user";
    case Source::input:
      return fmt::format("input{}", path);
    case Source::result:
      return fmt::format("{}{}", origin, path);
    default:
      return fmt::format("text {} {}{}", source == Source::result_text ? "inside" : "around",
                         origin, path);
  }
}

inline std::string describe_call(uint32_t call, const Corpus& corpus, uint32_t first_call) {
  return call == no_index ? ""
                          : fmt::format("{}#{}", corpus.values[corpus.calls[call].tool].text(),
                                        call - first_call);
}

inline std::string describe_source(const Flow& flow, const Corpus& corpus, uint32_t first_call) {
  return describe_source(flow.source, describe_call(flow.source_call, corpus, first_call),
                         corpus.values[flow.source_path].text());
}

inline std::string describe_target(const Flow& flow, const Corpus& corpus, uint32_t first_call) {
  return fmt::format("{}.{}{}", describe_call(flow.call, corpus, first_call),
                     corpus.values[flow.argument].text(), corpus.values[flow.within].text());
}

}  // namespace hame
