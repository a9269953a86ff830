#include "adapter.hpp"

#include <hame/host/stream.hpp>

namespace hame {
namespace {

// It exits with the HTTP status, of which an exit code keeps one byte.
Failure failure_from(Value error, int exit_code) {
  const std::string message = string_of(error["message"]);
  if (error["type"].text() == "FatalTurnLimitedError") {
    return {Cause::turns, message};
  }
  const int status = 256 + exit_code;
  return api_failure(status >= 400 ? status : 0, message);
}

// A message is written again each time that it changes.
Usage usage_in_transcripts(const fs::path& folder) {
  std::map<std::string, Usage> messages;
  for (const fs::path& file : transcripts_under(folder)) {
    for_each_record(file, [&](Value message) {
      if (const Value tokens = message["tokens"]; tokens.is_object()) {
        const int64_t cached = whole_number(tokens["cached"]);
        messages[message["id"].str()] = {
            whole_number(tokens["input"]) - cached,
            whole_number(tokens["output"]) + whole_number(tokens["thoughts"]), cached};
      }
    });
  }
  Usage total;
  for (const auto& [id, usage] : messages) {
    total.add(usage);
  }
  return total;
}

}  // namespace

HostOutcome GeminiCli::read_run(const HostRun& run) {
  constexpr int no_login = 41;
  HostOutcome outcome{.failure = unfinished()};
  std::optional<Failure> stopped;  // these end a run, and yet its result says "success"
  bool in_answer = false;
  for_each_record(run.output, [&](Value record) {
    const std::string_view type = record["type"].text();
    const bool is_answer = type == "message" && record["role"].text() == "assistant";
    if (is_answer) {
      outcome.answer.resize(in_answer ? outcome.answer.size() : 0);
      outcome.answer += string_of(record["content"]);
    } else if (type == "init") {
      outcome.session = string_of(record["session_id"]);
    } else if (type == "error" && record["message"].text().starts_with("Loop detected")) {
      stopped = Failure{Cause::loop, record["message"].str()};
    } else if (type == "result") {
      const Value stats = record["stats"];
      // Only the total has the tokens of thinking, which are billed as output.
      outcome.usage = {whole_number(stats["input"]),
                       whole_number(stats["total_tokens"]) - whole_number(stats["input_tokens"]),
                       whole_number(stats["cached"])};
      outcome.failure = record["status"].text() == "success"
                            ? stopped
                            : failure_from(record["error"], run.exit_code);
    }
    in_answer = is_answer;
  });
  if (outcome.usage.tokens() == 0) {  // as after a run that was cut off
    outcome.usage = since(usage_in_transcripts(fs::path(run.home) / ".gemini/tmp"), run.earlier);
  }
  if (run.exit_code == no_login) {
    outcome.failure = Failure{Cause::login, "run `gemini` once to log in, or set GEMINI_API_KEY"};
  }
  return outcome;
}

}  // namespace hame

HAME_HOST(hame::GeminiCli, "gemini-cli", "Gemini CLI");
