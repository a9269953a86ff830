// A recorded episode as the model turns that it took, against which habits are learned and scored.
#pragma once

#include <hame/artifacts.hpp>
#include <hame/habit/policy.hpp>

namespace hame::habit {

inline constexpr double bytes_per_token = 4;

// An estimate.
double tokens_in(Value value);

// What each request is taken to carry beside the conversation: a system prompt and tool schemas.
inline constexpr double default_prompt_tokens = 2000;

struct Line {
  const Call* call = nullptr;  // null for a message
  const Message* message = nullptr;
  size_t turn = 0;  // lines that the model wrote in one reply share this
  double tokens = 0;
  bool is_parallel = false;  // the log says that it came with the call before it

  bool is_from_user() const { return message && message->from_user != 0; }
};

// Where the log marks no parallel calls, adjacent reads of one tool count as one turn.
std::vector<Line> script_of(const Corpus& corpus, std::span<const Companion> companions,
                            const Episode& episode);

// Plays a script as an agent's loop would, with reads that habits may make first.
class Rehearsal {
 public:
  struct Tally {
    double calls = 0;
    double served = 0;
    double wasted = 0;
    double turns = 0;   // that the model still took
    double tokens = 0;  // that it read and wrote in those
  };

  Rehearsal(const Habits& habits, Values values, std::span<const Line> script,
            double prompt_tokens);

  // `decide` is called wherever the model would be. The reads that it returns are made instead.
  Tally play(const std::function<std::vector<Read>()>& decide);

  const Conversation& conversation() const { return conversation_; }

  // The line that makes this read before the next write, or null.
  const Line* find_read(std::string_view tool, Value arguments) const;

  const Call* next_call() const { return next_ < script_.size() ? script_[next_].call : nullptr; }
  double context_tokens() const { return context_tokens_; }
  size_t turns_left() const;

 private:
  void take(const Line& line);

  Values values_;
  std::span<const Line> script_;
  std::vector<bool> is_taken_;
  size_t next_ = 0;
  Conversation conversation_;
  double context_tokens_;
};

}  // namespace hame::habit
