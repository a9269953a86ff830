// The artifacts that the stock passes exchange. docs/compiler.md has the shapes of the JSON ones.
#pragma once

#include <hame/pass.hpp>

namespace hame {

inline constexpr const char* settings_artifact = "settings/1";
inline constexpr const char* evidence_artifact = "evidence/1";
inline constexpr const char* procedure_artifact = "procedure/1";
inline constexpr const char* habits_artifact = "habits/1";
inline constexpr const char* report_artifact = "report/1";
inline constexpr const char* package_artifact = "package/1";

inline constexpr uint32_t no_index = UINT32_MAX;

// A canonical event, in the order of recording. A ValueId of 0 means that there is none.
struct Event {
  static constexpr const char* artifact = "events/1";

  ValueId episode;
  ValueId kind;
  ValueId payload;
  ValueId id;
  ValueId parent;
  uint32_t sequence;  // its place in the episode according to its source, or no_index
};

enum class Outcome : uint32_t { unknown, failed, succeeded };

struct Episode {
  static constexpr const char* artifact = "episodes/1";

  ValueId name;
  ValueId header;   // the payload of its start event: task, inputs, meta
  ValueId request;  // the input `request`, or else the first user message
  ValueId verdict;  // the payload of its last outcome event
  Outcome outcome;
  uint32_t first_call;
  uint32_t end_call;
  uint32_t first_message;
  uint32_t end_message;
};

enum class Effect : uint32_t {
  write,  // any tool that is not declared read-only
  read,
  decision,  // a model's recorded answer: `tool` is its name, and `arguments` are what it saw
};

// With neither a result nor an error, it was never answered.
struct Call {
  static constexpr const char* artifact = "calls/1";

  ValueId tool;
  ValueId arguments;  // an object
  ValueId result;
  ValueId error;
  ValueId store;  // the trace's own name for the result
  Effect effect;
  uint32_t user_turns;  // how often the user had spoken before it
};

// A call that the model asked for in the same reply as the call before it. Sorted.
struct Companion {
  static constexpr const char* artifact = "companions/1";

  uint32_t call;
};

struct Message {
  static constexpr const char* artifact = "messages/1";

  ValueId text;
  uint32_t from_user;
  uint32_t next_call;  // the index of the first call after it
};

enum class Source : uint32_t {
  result,         // equal to a value in an earlier result
  result_text,    // inside a string of an earlier result
  around_result,  // a string that holds a value of an earlier result
  input,          // equal to one of the episode's inputs
  user,           // inside something that the user said
};

// Where one scalar of a call's arguments came from. Sorted by call.
struct Flow {
  static constexpr const char* artifact = "lineage/1";

  uint32_t call;
  ValueId argument;  // the argument's name
  ValueId within;    // the path from there to the scalar, as text
  Source source;
  uint32_t source_call;  // no_index unless it came from a result
  ValueId source_path;   // as text
  ValueId source_shape;  // the same, with [*] for each position
};

enum class Claim : uint32_t {
  dataflow,  // `tool`'s argument `detail` comes from `other`, a path
  control,   // the first call of `tool` comes right after one of `other`
  recovery,  // `tool` fails with `detail`, and `other` is called next
  semantic,  // `tool`'s argument `detail` is `other`, which has no source; or `tool` is a decision
};

inline constexpr std::array claim_names{"DATAFLOW", "CONTROL", "RECOVERY", "SEMANTIC"};

// One episode's evidence for a claim about how the agent works. Sorted by episode.
struct Candidate {
  static constexpr const char* artifact = "candidates/1";

  uint32_t episode;
  Claim claim;
  ValueId tool;
  ValueId detail;
  ValueId other;
};

// The episodes, calls and messages together.
struct Corpus {
  Values values;
  std::span<const Episode> episodes;
  std::span<const Call> calls;
  std::span<const Message> messages;

  static Corpus of(const PassContext& pass) {
    return {pass.values(), pass.rows<Episode>(), pass.rows<Call>(), pass.rows<Message>()};
  }

  std::span<const Call> calls_of(const Episode& episode) const {
    return calls.subspan(episode.first_call, episode.end_call - episode.first_call);
  }

  std::span<const Message> messages_of(const Episode& episode) const {
    return messages.subspan(episode.first_message, episode.end_message - episode.first_message);
  }

  Value inputs_of(const Episode& episode) const { return values[episode.header]["inputs"]; }
};

// The indexes of the episodes with this outcome that the pass may learn from.
inline std::vector<uint32_t> episodes_that(Outcome outcome, const PassContext& pass) {
  std::vector<uint32_t> chosen;
  const auto episodes = pass.rows<Episode>();
  for (uint32_t i = 0; i < episodes.size(); ++i) {
    if (episodes[i].outcome == outcome && pass.includes(i)) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

}  // namespace hame
