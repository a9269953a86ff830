// Makes canonical events, for importers, host adapters and recorders alike.
#pragma once

#include <unordered_map>

#include <hame/importer.hpp>
#include <hame/value.hpp>

namespace hame {

// The first that is there and is not null.
Value first_of(std::initializer_list<Value> values);

// A string, or the text of a list of content blocks.
std::string text_of(Value content);

// What a tool really returned: MCP's envelope and text blocks are taken off, and an array or an
// object that is written as text becomes that value.
Value plain_result(Value result);

// `id` is the source's own, which pairs the two. Calls with one `turn` were asked for in one reply
// of the model; 0 if that is not known. Arguments that are no object become {"input": ...}.
NewEvent call_event(std::string_view id, std::string_view tool, Value arguments, size_t turn = 0);
NewEvent result_event(std::string_view id, std::string_view tool, Value result, bool failed);
NewEvent message_event(bool from_user, std::string_view text);

// A reward or a verdict, by what the object has.
NewEvent outcome_event(Value outcome);

// One in jdsl's envelope. Throws, with the fix, if it is malformed.
NewEvent canonical_event(Value event, bool with_sequence);

// One episode of a log. Its events get ids that stay the same when the log has grown.
class EpisodeEvents {
 public:
  // Blank text is no message. `id` is the source's own, if it has one.
  void say(bool from_user, std::string_view text, std::string_view id = "");

  // The calls that follow are one reply of the model, as are all those with one non-empty `reply`.
  void start_turn(std::string_view reply = "");

  // Ids may be missing or used again. A result with none goes to the oldest open call of its tool.
  void call(std::string_view id, std::string_view tool, Value arguments);
  void answer(std::string_view id, Value result, bool failed, std::string_view tool = "");
  bool awaits(std::string_view id) const;

  void add(NewEvent event);

  bool empty() const { return events_.empty(); }
  size_t size() const { return events_.size(); }
  const std::vector<NewEvent>& events() const { return events_; }

  // Takes back what a model replied after there were so many events.
  void drop_from(size_t size);

  // Adds nothing if there are no events. `name` and `origin` are as in hame_episode_events.
  void hand_over(const ImportTarget& target, std::string_view name, std::string_view origin) const;

 private:
  struct OpenCall {
    std::string given_id;
    std::string id;
    std::string tool;
    size_t turn;
  };

  std::string unique(std::string_view id);

  std::vector<NewEvent> events_;
  std::vector<OpenCall> open_;
  std::unordered_map<std::string, size_t> uses_;
  std::string reply_;
  size_t turn_ = 0;
};

}  // namespace hame
