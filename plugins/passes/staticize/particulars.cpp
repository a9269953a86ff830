#include "particulars.hpp"

#include <hame/base/text.hpp>
#include <hame/trace/placeholder.hpp>
#include <hame/value/json.hpp>

namespace hame::staticize {
namespace {

bool contains(Value whole, Value part) {
  whole = whole.decoded();
  return whole == part ||
         std::ranges::any_of(whole.items(), [&](Value item) { return contains(item, part); });
}

bool is_in_text(std::string_view lowered, Value value) {
  if (value.is_container()) {
    return value.size() > 0 && std::ranges::all_of(value.items(), [&](Value item) {
             return is_in_text(lowered, item);
           });
  }
  return (value.is_string() || value.is_number()) && has_token(lowered, lower(value.text()));
}

}  // namespace

bool may_keep(Value value, size_t subjects) {
  if (holds_placeholder(to_text(value))) {
    return false;
  }
  return is_plain(value) || subjects >= (is_identifying(value) ? 3 : 2);
}

uint32_t subject_of(const Corpus& corpus, const Episode& episode) {
  for (const Call& call : corpus.calls_of(episode)) {
    if (call.effect != Effect::decision) {
      const Value arguments = corpus.values[call.arguments];
      const auto items = arguments.items();
      const auto telling = std::ranges::find_if(items, [](Value item) { return !is_plain(item); });
      return telling != items.end()
                 ? (*telling).identity()
                 : corpus.values[call.result ? call.result : call.arguments].identity();
    }
  }
  return 0;
}

bool was_typed(const Draft& draft, const Walk& walk, Value value) {
  constexpr size_t most_messages = 64;
  const auto messages = draft.corpus.messages_of(*walk.episode);
  return std::ranges::any_of(messages.first(std::min(messages.size(), most_messages)),
                             [&](const Message& message) {
                               return message.from_user && message.next_call <= walk.at &&
                                      is_in_text(lower(draft.values[message.text].text()), value);
                             });
}

bool was_returned(const Draft& draft, const Walk& walk, Value value) {
  return std::ranges::any_of(draft.visible(&walk),
                             [&](Slot slot) { return contains(walk.board[slot], value); });
}

bool may_test_for(Value value, const Walks& rows, const std::function<bool(size_t row)>& is_true) {
  if (may_keep(value, 1)) {
    return true;
  }
  constexpr size_t plenty = 3;
  std::set<uint32_t> subjects;
  for (size_t row = 0; row < rows.size() && subjects.size() < plenty; ++row) {
    if (is_true(row)) {
      subjects.insert(rows[row]->subject);
    }
  }
  // Words that come and go for one subject are that subject's state, and not its name.
  const auto lacks_it = [&](size_t row) {
    return !is_true(row) && subjects.contains(rows[row]->subject);
  };
  return may_keep(value, subjects.size()) ||
         (!is_identifying(value) &&
          std::ranges::any_of(std::views::iota(size_t{0}, rows.size()), lacks_it));
}

}  // namespace hame::staticize
