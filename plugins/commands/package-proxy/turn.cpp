#include "turn.hpp"

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/habit/script.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/value/arguments.hpp>

#include "sealed_turns.hpp"

namespace hame::proxy {
namespace {

using Type = ChatItem::Type;

// A call's id has its chance in percent after this, so that later requests show what it risked.
constexpr std::string_view own_mark = "hame";

Value arguments_of(const ChatItem& call, Values make) {
  const Value arguments = call.value.decoded();
  return arguments.is_object() ? arguments : make.object({});
}

// False unless it is the model's turn, and every call has its result.
bool replay(const ChatItems& items, habit::Conversation& conversation) {
  std::vector<const ChatItem*> open;
  for (const ChatItem& item : items) {
    if (item.type == Type::call) {
      open.push_back(&item);
    } else if (item.type == Type::user || item.type == Type::assistant) {
      conversation.add_message(item.type == Type::user, item.value.text());
    } else {
      // What cannot be read may have been a write.
      const auto call = std::ranges::find(open, item.id, &ChatItem::id);
      if (item.type == Type::unknown || call == open.end()) {
        return false;
      }
      conversation.add_call((*call)->tool, arguments_of(**call, conversation.values()),
                            plain_result(item.value), item.type == Type::failure);
      open.erase(call);
    }
  }
  return open.empty() && !items.empty() && items.back().type != Type::assistant;
}

}  // namespace

Turn::Turn(const Api& spoken, Value given)
    : api(spoken), request(given), terms(api.terms(request)) {
  const Value history = request[api.history];
  if (history.is_string()) {
    items.push_back({Type::user, history});
  }
  for (const Value message : history.items()) {
    api.reader.read_message(message, items);
  }
}

std::vector<habit::Read> Turn::likely_reads(const habit::Habits& habits) const {
  habit::Conversation conversation(habits, request.values());
  if (terms.stay_out || terms.tools.empty() || habits.habits.empty() ||
      !replay(items, conversation)) {
    return {};
  }
  std::vector<habit::Read> reads = habit::likely_reads(habits, conversation);
  std::erase_if(reads, [&](const habit::Read& read) {
    const auto offered = std::ranges::find(terms.tools, read.habit->tool,
                                           [](const auto& tool) { return tool.first; });
    std::string mismatch;
    return offered == terms.tools.end() || abi::guarded(abi::sink_into(mismatch), [&] {
                                             check_arguments(offered->second, read.arguments);
                                           }) != HAME_OK;
  });
  return reads;
}

std::string Turn::answer(const std::vector<habit::Read>& reads, std::string_view key) const {
  // Mistral takes only ids of nine letters and digits.
  const bool wants_short_ids = request["model"].text().contains("stral");
  OwnTurn turn{request, {}, fmt::format("{}{}{}", api.turn_prefix, own_mark, random_hex(10))};
  for (const habit::Read& read : reads) {
    const int percent = std::clamp(static_cast<int>(100 * read.chance), 0, 99);
    turn.calls.push_back({wants_short_ids ? random_hex(5).substr(1)
                                          : fmt::format("{}{}{:02}{}", api.call_prefix, own_mark,
                                                        percent, random_hex(9)),
                          read.habit->tool, read.arguments});
  }
  if (api.route == responses().route && may_chain(request)) {
    turn.id = seal_turn(turn, key);
  }
  return turn.id.empty() ? "" : api.write(turn);
}

double Turn::wasted_tokens() const {
  const std::string own = api.call_prefix + std::string(own_mark);
  double tokens = 0;
  for (const ChatItem& item : items) {
    if (int percent = 0; item.id.starts_with(own) && item.id.size() > own.size() + 2) {
      std::from_chars(&item.id[own.size()], &item.id[own.size() + 2], percent);
      tokens += habit::tokens_in(item.value) * (100 - percent) / 100;
    }
  }
  return tokens;
}

ChatItems Turn::read_reply(std::string_view body) const {
  const Values make = request.values();
  std::vector<Value> events;
  for (const std::string_view line :
       request["stream"].is_true() ? lines_of(body) : std::vector<std::string_view>()) {
    if (const Value event = line.starts_with("data:") ? make.try_parse(line.substr(5)) : Value()) {
      events.push_back(event);
    }
  }
  ChatItems reply;
  if (const Value whole = events.empty() ? make.try_parse(body) : make.array(events)) {
    api.reader.read_response(whole, reply);
  }
  return reply;
}

}  // namespace hame::proxy
