#include "adapter.hpp"

#include <hame/host/stream.hpp>

namespace hame {
namespace {

Usage step_usage(Value step) {
  const Value tokens = step["tokens"];
  return {whole_number(tokens["input"]),
          whole_number(tokens["output"]) + whole_number(tokens["reasoning"]),
          whole_number(tokens["cache"]["read"]), whole_number(tokens["cache"]["write"]),
          step["cost"].number()};
}

Failure failure_from(Value error) {
  const Value details = error["data"];
  const std::string message = string_of(details["message"] ? details["message"] : error["name"]);
  if (error["name"].text() == "ProviderAuthError") {
    return {Cause::login, message};
  }
  return error["name"].text() == "APIError"
             ? api_failure(whole_number(details["statusCode"]), message)
             : Failure{Cause::crash, message};
}

}  // namespace

HostOutcome OpenCode::read_run(const HostRun& run) {
  HostOutcome outcome{.failure = unfinished()};
  for_each_record(run.output, [&](Value record) {
    const std::string_view type = record["type"].text();
    const Value part = record["part"];
    if (record["sessionID"].is_string()) {
      outcome.session = record["sessionID"].str();
    }
    if (type == "step_start") {
      outcome.answer.clear();
      outcome.failure = unfinished();
    } else if (type == "text") {
      outcome.answer += string_of(part["text"]);
    } else if (type == "error") {
      outcome.failure = failure_from(record["error"]);
    } else if (type.ends_with("step_finish")) {
      outcome.usage.add(step_usage(part));
    }
    if (type == "step_finish" && part["reason"].text() == "stop") {
      outcome.failure.reset();
    }
  });
  // That is a subscription, or a model with no price: the cost is unknown, not nothing.
  if (outcome.usage.usd == 0.0) {
    outcome.usage.usd.reset();
  }
  return outcome;
}

}  // namespace hame

HAME_HOST(hame::OpenCode, "opencode", "OpenCode");
