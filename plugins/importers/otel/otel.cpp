// OpenTelemetry traces. A trace is an episode, and traces of one conversation are one together.
#include <fmt/format.h>

#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/value/table.hpp>

#include "episode.hpp"

namespace hame::otel {
namespace {

class Traces {
 public:
  // False if there is no span in it.
  bool add(Value record, uint64_t line) {
    if (const Value inner =
            first_of({record["resourceSpans"], record["resource_spans"], record["batches"],
                      record["scopeSpans"], record["scope_spans"],
                      record["instrumentationLibrarySpans"], record["spans"]})) {
      for (const Value each : inner.items()) {
        add(each, line);
      }
      return true;
    }
    Span span = read_span(record);
    if (span.trace.empty()) {
      return false;
    }
    span.line = line;
    span.id = span.id.empty() ? fmt::format("{}-{}", span.trace, span.start) : span.id;
    if (!span.is_model && !span.is_tool && span.conversation.empty()) {
      return true;
    }
    has_agent_spans |= span.is_model || span.is_tool;
    const auto [place, is_new] = places_.try_emplace(span.trace, traces_.size());
    (is_new ? traces_.emplace_back() : traces_[place->second]).push_back(std::move(span));
    return true;
  }

  // Returns whether any had something to import.
  bool hand_over(const ImportTarget& target) {
    std::vector<std::pair<std::string, std::vector<Span>>> episodes;
    places_.clear();
    for (std::vector<Span>& spans : traces_) {
      const auto named =
          std::ranges::find_if(spans, [](const Span& span) { return !span.conversation.empty(); });
      const std::string name = named == spans.end() ? spans.front().trace : named->conversation;
      if (const auto [place, is_new] = places_.try_emplace(name, episodes.size()); is_new) {
        episodes.emplace_back(name, std::move(spans));
      } else {
        std::ranges::move(spans, std::back_inserter(episodes[place->second].second));
      }
    }
    ValueTable table;
    bool has_events = false;
    for (auto& [name, spans] : episodes) {
      table.clear();
      if (const std::vector<NewEvent> events = events_of(spans, table, target); !events.empty()) {
        target.add(name, "otel " + name, events);
        has_events = true;
      }
      spans = std::vector<Span>();
    }
    return has_events;
  }

  bool has_agent_spans = false;

 private:
  std::vector<std::vector<Span>> traces_;
  std::unordered_map<std::string, size_t> places_;
};

struct OpenTelemetry {
  static bool recognises(std::string_view head) {
    const Outline outline(head, 2, 1);
    return outline.has_any({"resourceSpans", "resource_spans", "batches.resource",
                            "batches.scopeSpans", "spanId", "span_id", "context.span_id",
                            "spans.spanId", "spans.span_id", "spans.context"});
  }

  static void read(const Services& services, const std::string& path, const ImportTarget& target) {
    Traces traces;
    const auto visit = [&](Value record, uint64_t line) {
      if (!traces.add(record, line)) {
        target.unknown(line);
      }
    };
    read_records(services, path, target, {.visit = visit, .file_ended = [] {}});
    if (!traces.hand_over(target) && traces.has_agent_spans) {
      throw Error(fmt::format("the spans in {} hold no content; {}", path, how_to_record_content));
    }
  }
};

}  // namespace
}  // namespace hame::otel

HAME_IMPORTER(hame::otel::OpenTelemetry, "otel", "OpenTelemetry spans, GenAI and OpenInference");
