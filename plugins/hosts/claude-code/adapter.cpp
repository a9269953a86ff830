#include "adapter.hpp"

#include <algorithm>

#include <hame/host/stream.hpp>

namespace hame {
namespace {

// A result's `usage` leaves delegates out, and its totals may hold earlier runs.
Usage usage_since_last(Value result) {
  const Value models = result["model_usage_since_last_result"];
  Usage total{.usd = 0};
  for (const Value model : (models ? models : result["modelUsage"]).items()) {
    total.add({whole_number(model["inputTokens"]), whole_number(model["outputTokens"]),
               whole_number(model["cacheReadInputTokens"]),
               whole_number(model["cacheCreationInputTokens"]), model["costUSD"].number()});
  }
  return total;
}

Usage message_usage(Value usage) {
  return {whole_number(usage["input_tokens"]), whole_number(usage["output_tokens"]),
          whole_number(usage["cache_read_input_tokens"]),
          whole_number(usage["cache_creation_input_tokens"])};
}

// After an API error, the subtype is still "success".
std::optional<Failure> failure_in(Value result) {
  if (!result["is_error"].is_true()) {
    return std::nullopt;
  }
  const std::string message =
      string_of(result["result"].is_string() ? result["result"] : result["errors"].at(0));
  const std::string_view subtype = result["subtype"].text();
  if (subtype == "success") {
    return api_failure(whole_number(result["api_error_status"]), message);
  }
  return Failure{subtype == "error_max_turns"        ? Cause::turns
                 : subtype == "error_max_budget_usd" ? Cause::budget
                                                     : Cause::crash,
                 message};
}

}  // namespace

HostOutcome ClaudeCode::read_run(const HostRun& run) {
  HostOutcome outcome{.failure = unfinished()};
  std::map<std::string, Usage> since_result;  // all that a run which is cut off leaves
  int64_t limit_resets_at = 0;
  for_each_record(run.output, [&](Value record) {
    const std::string_view type = record["type"].text();
    if (type == "assistant") {
      outcome.session = string_of(record["session_id"]);
      since_result[record["message"]["id"].str()] = message_usage(record["message"]["usage"]);
    } else if (type == "system" && record["subtype"].text() == "init") {
      outcome.session = string_of(record["session_id"]);
    } else if (const Value limit = record["rate_limit_info"];
               limit["status"].text() == "rejected") {
      limit_resets_at = whole_number(limit["resetsAt"]);
    } else if (type == "result") {
      outcome.failure = failure_in(record);
      outcome.answer = outcome.failure ? "" : string_of(record["result"]);
      outcome.usage.add(usage_since_last(record));
      since_result.clear();
    }
  });
  for (const auto& [id, usage] : since_result) {
    outcome.usage.add(usage);
  }
  if (outcome.failure && outcome.failure->cause == Cause::limit) {
    outcome.failure->retry_at = limit_resets_at;
  }
  return outcome;
}

std::vector<Value> ClaudeCode::read_hook(Value payload) {
  const auto is_delegate = [](Value task) { return task["type"].text() == "subagent"; };
  // While a delegate works in the background, a stop is only a pause.
  if (payload["hook_event_name"].text() == "Stop" &&
      std::ranges::any_of(payload["background_tasks"].items(), is_delegate)) {
    return {};
  }
  return {payload};
}

}  // namespace hame

HAME_HOST(hame::ClaudeCode, "claude-code", "Claude Code");
