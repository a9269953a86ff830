// The lines of a campaign's journal. Attempt 0 is the starting repository, which setup belongs to.
#pragma once

#include <variant>

#include <hame/journal/launch.hpp>
#include <hame/stage_types.hpp>

namespace hame::campaign {

// At each resume too, with the choices that hold from then on.
struct Launched {
  static constexpr const char* name = "launched";
  Launch launch;
};

// The repository, the evaluator and the data are in place.
struct Furnished {
  static constexpr const char* name = "furnished";
  std::string commit;
};

struct SetUp {
  static constexpr const char* name = "set_up";
  std::string statement;
  std::string evaluation_command;
};

struct AttemptBegan {
  static constexpr const char* name = "attempt_began";
  int lane = 0;
};

struct SessionBegan {
  static constexpr const char* name = "session_began";
  std::string module;
  std::string session;
  bool continues = false;
};

struct Request {
  std::string key;
  std::string hit;
  std::string tried;
  std::string fix;
  std::string next_steps;
};

// With a request it waits for a reply, and otherwise until `retry_at`.
struct SessionPaused {
  static constexpr const char* name = "session_paused";
  Usage usage;
  std::optional<Failure> failure;  // nothing if the agent itself asked
  std::optional<Request> request;
};

struct Replied {
  static constexpr const char* name = "replied";
  int request = 0;
  std::string text;
};

// A session that cannot be continued. Its records have moved, and it will start again.
struct SessionAbandoned {
  static constexpr const char* name = "session_abandoned";
  std::string kept_as;
  Usage usage;
};

struct SessionEnded {
  static constexpr const char* name = "session_ended";
  StageAnswer answer;
  Usage usage;
};

// The module's last answer failed the build, so a resume asks again.
struct AnswerDropped {
  static constexpr const char* name = "answer_dropped";
  std::string module;
};

struct Tampered {
  static constexpr const char* name = "tampered";
  std::string path;
};

struct Proposed {
  static constexpr const char* name = "proposed";
  Proposal proposal;
};

struct Committed {
  static constexpr const char* name = "committed";
  std::string commit;
  std::string failure;  // of the session that left it
};

// A series is "search", "holdout", or "fresh/BRANCH" for the test of that winner.
inline constexpr const char* search_series = "search";
inline constexpr const char* holdout_series = "holdout";

struct EvaluationBegan {
  static constexpr const char* name = "evaluation_began";
  std::string series;
};

struct Measured {
  static constexpr const char* name = "measured";
  std::string series;
  std::string failure;  // the rest means nothing unless this is ""
  std::string metric;
  double score = 0;
  std::map<std::string, double> cases;
  double seconds = 0;
};

struct AttemptEnded {
  static constexpr const char* name = "attempt_ended";
  AttemptState state = AttemptState::failed;
  std::string failure;
  std::optional<Verdict> verdict;
  std::optional<Judgment> judgment;
  bool beat_parent = false;
  bool beat_best = false;
};

// The attempt's sessions are in the capture store.
struct Captured {
  static constexpr const char* name = "captured";
};

struct Solution {
  std::string branch;
  std::string commit;
  std::optional<Score> score;
  std::optional<Score> start_score;
  std::optional<double> p_value;  // of the gain, if the evaluator is noisy
  std::string note;               // why this one
  std::optional<Measured> holdout;
};

namespace stop_reason {
inline constexpr const char* waiting = "waiting_for_user";
inline constexpr const char* interrupted = "interrupted";
inline constexpr const char* error = "error";
inline constexpr const char* failures = "too_many_failures";
inline constexpr const char* judge = "judge_stopped";
inline constexpr const char* unmetered = "unmetered";
}  // namespace stop_reason

struct Stop {
  std::string reason;  // one of those above, or "budget_" and a dial
  std::string message;
};

// With a solution, the campaign is finished.
struct Stopped {
  static constexpr const char* name = "stopped";
  Stop stop;
  std::optional<Solution> solution;
};

using Change =
    std::variant<Launched, Furnished, SetUp, AttemptBegan, SessionBegan, SessionPaused, Replied,
                 SessionAbandoned, SessionEnded, AnswerDropped, Tampered, Proposed, Committed,
                 EvaluationBegan, Measured, AttemptEnded, Captured, Stopped>;

struct Entry {
  std::string at;
  double clock = 0;  // the seconds of the budget that were spent by then
  int attempt = 0;
  Change change;
};

}  // namespace hame::campaign
