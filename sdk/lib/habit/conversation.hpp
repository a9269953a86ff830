// A conversation so far, as habits see it. It borrows its texts and values.
#pragma once

#include <map>
#include <optional>
#include <set>

#include <hame/habit/contents.hpp>
#include <hame/habit/words.hpp>

namespace hame::habit {

struct Called {
  std::string_view tool;
  Value arguments;
  Value result;  // missing if it is not known
  bool has_failed = false;
  size_t user_turns = 0;  // before it
  size_t writes = 0;      // up to and with it
};

// A scalar of a result, under its route without positions.
struct Leaf {
  std::string route;
  Value value;
  bool is_in_row = false;
};

class Conversation {
 public:
  Conversation(const Habits& habits, Values values) : habits_(habits), values_(values) {}

  void add_message(bool from_user, std::string_view text);
  void add_call(std::string_view tool, Value arguments, Value result, bool has_failed);

  Values values() const { return values_; }
  const std::vector<Called>& calls() const { return calls_; }
  const std::vector<std::string_view>& user_messages() const { return user_messages_; }
  bool user_spoke_last() const { return user_spoke_last_; }
  size_t writes() const { return writes_; }

  // With a result that is no error, and is not empty.
  bool has_succeeded(std::string_view tool) const { return succeeded_.contains(tool); }

  // The latest such call.
  const Called* find_call(std::string_view tool, Value arguments) const;

  // The calls that had the value among their arguments, oldest first.
  const std::vector<size_t>& calls_with(Value value) const;

  // The user's first and latest messages; the last of them; and the agent's last.
  std::vector<std::string_view> remembered_messages() const;
  const Heard& heard() const;
  const Heard& just_heard() const;
  const Heard& said_by_agent() const;

  const std::vector<Leaf>& leaves_of(Value container) const;

  // All the values that it has had in this conversation, oldest first.
  const std::vector<Found>& found_by(const Origin& origin) const;

 private:
  struct Search {
    size_t next = 0;
    std::vector<Found> found;
  };

  const Habits& habits_;
  Values values_;
  std::vector<Called> calls_;
  std::vector<std::string_view> user_messages_;
  std::string_view agent_message_;
  bool user_spoke_last_ = false;
  size_t writes_ = 0;
  std::set<std::string_view> succeeded_;
  std::map<std::pair<std::string_view, ValueId>, size_t> latest_calls_;
  std::unordered_map<ValueId, std::vector<size_t>> calls_with_;

  // Worked out when first asked for.
  mutable std::optional<Heard> heard_;
  mutable std::optional<Heard> just_heard_;
  mutable std::optional<Heard> said_by_agent_;
  mutable std::unordered_map<ValueId, std::vector<Leaf>> leaves_;
  mutable std::map<const Origin*, Search> searches_;
};

}  // namespace hame::habit
