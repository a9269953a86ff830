#include <map>
#include <utility>

#include <hame/base/text.hpp>
#include <hame/logs/conversations.hpp>
#include <hame/logs/joiner.hpp>
#include <hame/logs/records.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

using Type = ChatItem::Type;

Value body_of(Value message) {
  return first_of({message["body"], message}).decoded();
}

class ChatLog {
 public:
  ChatLog(const ImportTarget& target, const ChatApi& api)
      : target_(target), api_(api), joiner_(target) {}

  void add(Value record, uint64_t line) {
    const std::string name =
        first_of({record["episode_id"], record["conversation_id"], record["session_id"]}).str();
    // Messages that stand alone are one conversation for each name, up to the end of their array.
    const bool is_response = std::exchange(awaits_response_, false) && record["stop_reason"];
    if ((record["role"] && !is_response) || (!loose_.empty() && record["call_id"])) {
      std::string& messages = loose_[name];
      messages.append(messages.empty() ? "[" : ",").append(to_json(record));
      loose_line_ = line;
      return;
    }
    const Value request = body_of(first_of({record["request"], record}));
    Exchange exchange{name};
    exchange.after = first_of({request["previous_response_id"], request["conversation"]["id"],
                               request["conversation"]})
                         .str();
    read_messages(first_of({request["messages"], request["input"]}), exchange);
    exchange.id = api_.read_response(response_of(record), exchange.items);
    exchange.is_logged_with_response =
        record["response"] || record["error"] || exchange.items.size() > exchange.asked;
    awaits_response_ = !exchange.is_logged_with_response;
    exchange.outcome = record["outcome"].is_object()
                           ? record["outcome"]
                           : record.values().object({{"reward", first_of({record["reward"]})}});
    add(exchange, line);
  }

  void end_loose_messages() {
    for (const auto& [name, messages] : std::exchange(loose_, {})) {
      const ValueTable table;
      Exchange exchange{name};
      read_messages(table.parse(messages + "]"), exchange);
      add(exchange, loose_line_);
    }
  }

  void end_file() {
    end_loose_messages();
    joiner_.start_file();
  }

  void finish() { joiner_.finish(); }

 private:
  static Value response_of(Value record) {
    const Value response = body_of(first_of({record["response"], record}));
    if (!response.is_string()) {
      return response;
    }
    std::vector<Value> events;
    for_each_event_data(response, [&](Value event) { events.push_back(event); });
    return record.values().array(events);
  }

  void read_messages(Value messages, Exchange& exchange) const {
    if (messages.is_string()) {
      exchange.items.push_back({Type::user, messages});
    } else if (messages && !messages.is_array()) {
      throw Error("`messages` must be an array");
    }
    for (const Value message : messages.items()) {
      api_.read_message(message, exchange.items);
    }
    exchange.asked = exchange.items.size();
  }

  void add(Exchange& exchange, uint64_t line) {
    const auto is_blank = [](const ChatItem& item) {
      return item.type == Type::unknown ||
             (item.type <= Type::assistant && trim(item.value.text()).empty());
    };
    if (exchange.items.empty() ||
        std::ranges::contains(exchange.items, Type::unknown, &ChatItem::type)) {
      target_.unknown(line);
    }
    exchange.asked -= static_cast<size_t>(
        std::ranges::count_if(std::span(exchange.items).first(exchange.asked), is_blank));
    std::erase_if(exchange.items, is_blank);
    if (!exchange.items.empty()) {
      joiner_.add(exchange);
    }
  }

  const ImportTarget& target_;
  const ChatApi& api_;
  Joiner joiner_;
  std::map<std::string, std::string> loose_;
  uint64_t loose_line_ = 0;
  bool awaits_response_ = false;
};

}  // namespace

void add_item(EpisodeEvents& events, const ChatItem& item, bool& is_replying) {
  const bool is_reply = item.type == Type::assistant || item.type == Type::call;
  if (!std::exchange(is_replying, is_reply) && is_reply) {
    events.start_turn();
  }
  if (item.type == Type::call) {
    events.call(item.id, item.tool, item.value);
  } else if (item.type == Type::result || item.type == Type::failure) {
    events.answer(item.id, item.value, item.type == Type::failure, item.tool);
  } else {
    events.say(item.type == Type::user, item.value.text());
  }
}

void read_conversations(const Services& services, const std::string& path,
                        const ImportTarget& target, const ChatApi& api) {
  ChatLog log(target, api);
  read_records(services, path, target,
               {[&](Value record, uint64_t line) { log.add(record, line); },
                [&] { log.end_loose_messages(); }, [&] { log.end_file(); }});
  log.finish();
}

}  // namespace hame
