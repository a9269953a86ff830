#include "adapter.hpp"

#include <hame/host/stream.hpp>

namespace hame {
namespace {

Usage usage_from(Value counts) {
  const int64_t cached = whole_number(counts["cached_input_tokens"]);
  const int64_t written = whole_number(counts["cache_write_input_tokens"]);
  return {whole_number(counts["input_tokens"]) - cached - written,
          whole_number(counts["output_tokens"]), cached, written};
}

struct Transcripts {
  Usage usage;
  int64_t limit_resets_at = 0;
};

// The stream counts no delegate, and nothing at all if the turn fails or is cut off.
Transcripts read_transcripts(const fs::path& folder) {
  Transcripts found;
  for (const fs::path& file : transcripts_under(folder)) {
    Usage thread;
    for_each_record(file, [&](Value record) {
      if (const Value total = record["payload"]["info"]["total_token_usage"]; total.is_object()) {
        thread = usage_from(total);
      }
      for (const Value window : record["payload"]["rate_limits"].items()) {
        if (window["used_percent"].number() >= 100) {
          found.limit_resets_at =
              std::max(found.limit_resets_at, whole_number(window["resets_at"]));
        }
      }
    });
    found.usage.add(thread);
  }
  return found;
}

}  // namespace

HostOutcome Codex::read_run(const HostRun& run) {
  HostOutcome outcome{.failure = unfinished()};
  Usage streamed;
  for_each_record(run.output, [&](Value record) {
    const std::string_view type = record["type"].text();
    if (type == "thread.started") {
      outcome.session = string_of(record["thread_id"]);
    } else if (type == "item.completed" && record["item"]["type"].text() == "agent_message") {
      outcome.answer = string_of(record["item"]["text"]);
    } else if (type == "turn.completed") {
      outcome.failure.reset();
      streamed = usage_from(record["usage"]);
    } else if (type == "turn.failed") {
      outcome.failure = api_failure(0, string_of(record["error"]["message"]));
    }
  });
  const Transcripts transcripts = read_transcripts(fs::path(run.home) / ".codex/sessions");
  outcome.usage = since(
      transcripts.usage.tokens() > streamed.tokens() ? transcripts.usage : streamed, run.earlier);
  if (outcome.failure && outcome.failure->cause == Cause::limit) {
    outcome.failure->retry_at = transcripts.limit_resets_at;
  }
  return outcome;
}

}  // namespace hame

HAME_HOST(hame::Codex, "codex", "Codex");
