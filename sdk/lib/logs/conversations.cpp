#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

#include <hame/base/text.hpp>
#include <hame/logs/conversations.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/logs/records.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

using Type = ChatItem::Type;

// A provider's ids are this long. Shorter ones, such as `call_1`, recur in other conversations.
constexpr size_t unique_id_length = 16;

uint64_t hashed(uint64_t seed, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// Of what stays the same when a client repeats the item. Clients cut old results short.
uint64_t hash_of(const ChatItem& item) {
  const bool is_said = item.type == Type::user || item.type == Type::assistant;
  const uint64_t seed = static_cast<uint64_t>(std::min(item.type, Type::result));
  if (is_said) {
    return hashed(seed, trim(item.value.text()));
  }
  const bool is_enough = item.id.size() >= unique_id_length;
  return hashed(hashed(seed, item.id), is_enough ? "" : to_json(item.value.decoded()));
}

struct Exchange {
  std::string name;
  ChatItems items;    // the request's, and then the response's
  size_t asked = 0;   // how many are the request's
  std::string id;     // of the response
  std::string after;  // the response that it continues, where the server keeps the history
};

struct Conversation {
  std::string name;
  std::string origin;
  EpisodeEvents events;
  uint64_t tip = 0;            // the hash of its last exchange
  std::vector<uint64_t> tail;  // the hash of each item, from its last call on
  bool is_replying = false;
  bool is_closed = false;
};

class Conversations {
 public:
  Conversation& add(const Exchange& exchange) {
    std::vector<uint64_t> hashes;
    std::vector<uint64_t> prefixes{hashed(0, exchange.name)};
    for (const ChatItem& item : exchange.items) {
      hashes.push_back(hash_of(item));
      prefixes.push_back(hashed(
          prefixes.back(), {reinterpret_cast<const char*>(&hashes.back()), sizeof(uint64_t)}));
    }
    const auto [index, known] = place_of(exchange, hashes, prefixes);
    if (index == all.size()) {
      // With a response's id it is known again when its log has grown; else by all its content.
      std::string origin =
          exchange.id.empty() ? "" : fmt::format("chat {} {}", exchange.id, prefixes.back());
      origin += origin.empty() ? "" : fmt::format(" {}", ++starts_[origin]);
      all.push_back({exchange.name, origin});
    }
    Conversation& conversation = all[index];
    for (size_t i = known; i < exchange.items.size(); ++i) {
      append(conversation, exchange.items[i], hashes[i], index);
    }
    conversation.tip = prefixes.back();
    by_tip_.emplace(conversation.tip, index);
    if (!exchange.id.empty()) {
      by_id_[exchange.id] = index;
    }
    return conversation;
  }

  std::vector<Conversation> all;

 private:
  // The conversation that the exchange extends, and how many of its items that has already.
  std::pair<size_t, size_t> place_of(const Exchange& exchange, const std::vector<uint64_t>& hashes,
                                     const std::vector<uint64_t>& prefixes) {
    if (const auto found = by_id_.find(exchange.after);
        found != by_id_.end() && !all[found->second].is_closed) {
      return {found->second, 0};
    }
    // An exchange that adds nothing is another conversation that happens to be the same.
    for (size_t known = std::min(exchange.asked, exchange.items.size() - 1); known > 0; --known) {
      for (auto tip = by_tip_.find(prefixes[known]); tip != by_tip_.end();
           tip = by_tip_.find(prefixes[known])) {
        const size_t index = tip->second;
        by_tip_.erase(tip);
        if (all[index].tip == prefixes[known] && !all[index].is_closed) {
          return {index, known};
        }
      }
    }
    // The client has trimmed or edited the history, so its calls must tell.
    for (size_t at = 0; at < exchange.asked; ++at) {
      const ChatItem& item = exchange.items[at];
      const auto found =
          item.id.size() < unique_id_length ? by_id_.end() : by_id_.find(std::string(item.id));
      if (found == by_id_.end() || all[found->second].is_closed ||
          all[found->second].name != exchange.name) {
        continue;
      }
      const Conversation& earlier = all[found->second];
      if (item.type != Type::call && earlier.events.awaits(item.id)) {
        return {found->second, at};
      }
      const size_t end = at + earlier.tail.size();
      if (end < hashes.size() &&
          std::ranges::equal(earlier.tail, std::span(hashes).subspan(at, end - at))) {
        return {found->second, end};
      }
    }
    return {all.size(), 0};
  }

  void append(Conversation& conversation, const ChatItem& item, uint64_t hash, size_t index) {
    EpisodeEvents& events = conversation.events;
    const bool is_reply = item.type == Type::assistant || item.type == Type::call;
    if (!std::exchange(conversation.is_replying, is_reply) && is_reply) {
      events.start_turn();
    }
    if (item.type == Type::call) {
      events.call(item.id, item.tool, item.value);
      conversation.tail.clear();
      if (item.id.size() >= unique_id_length) {
        by_id_[std::string(item.id)] = index;
      }
    } else if (item.type == Type::result || item.type == Type::failure) {
      events.answer(item.id, item.value, item.type == Type::failure, item.tool);
    } else {
      events.say(item.type == Type::user, item.value.text());
    }
    conversation.tail.push_back(hash);
  }

  std::unordered_multimap<uint64_t, size_t> by_tip_;
  std::unordered_map<std::string, size_t> by_id_;  // of responses and of calls
  std::unordered_map<std::string, size_t> starts_;
};

Value body_of(Value message) {
  return first_of({message["body"], message}).decoded();
}

class ChatLog {
 public:
  ChatLog(const ImportTarget& target, const ChatApi& api) : target_(target), api_(api) {}

  void add(Value record, uint64_t line) {
    // Messages that stand alone are one conversation, up to the end of their array.
    if (record["role"] || (!loose_.empty() && record["call_id"])) {
      loose_.append(loose_.empty() ? "[" : ",").append(to_json(record));
      loose_line_ = line;
      return;
    }
    const Value request = body_of(first_of({record["request"], record}));
    Exchange exchange{
        first_of({record["episode_id"], record["conversation_id"], record["session_id"]}).str()};
    exchange.after = first_of({request["previous_response_id"]}).str();
    read_messages(first_of({request["messages"], request["input"]}), exchange);
    exchange.id = api_.read_response(response_of(record), exchange.items);
    const Value outcome = record["outcome"].is_object()
                              ? record["outcome"]
                              : record.values().object({{"reward", first_of({record["reward"]})}});
    add(exchange, outcome, line);
  }

  void end_loose_messages() {
    if (!loose_.empty()) {
      const ValueTable table;
      Exchange exchange;
      read_messages(table.parse(std::exchange(loose_, "") + "]"), exchange);
      add(exchange, {}, loose_line_);
    }
  }

  void finish() {
    end_loose_messages();
    std::ranges::for_each(conversations_.all,
                          [&](Conversation& conversation) { close(conversation); });
  }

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

  void add(Exchange& exchange, Value outcome, uint64_t line) {
    const auto is_blank = [](const ChatItem& item) {
      return item.type == Type::unknown ||
             (item.type <= Type::assistant && trim(item.value.text()).empty());
    };
    if (exchange.items.empty() ||
        std::ranges::count(exchange.items, Type::unknown, &ChatItem::type) > 0) {
      target_.unknown(line);
    }
    exchange.asked -= static_cast<size_t>(
        std::ranges::count_if(std::span(exchange.items).first(exchange.asked), is_blank));
    std::erase_if(exchange.items, is_blank);
    if (exchange.items.empty()) {
      return;
    }
    Conversation& conversation = conversations_.add(exchange);
    if (outcome.size() > 0) {
      conversation.events.add(outcome_event(outcome));
      close(conversation);
    }
  }

  // Episodes go over whole, so that a secret is known in all of an episode's events.
  void close(Conversation& conversation) {
    std::exchange(conversation.events, {})
        .hand_over(target_, conversation.name, conversation.origin);
    conversation.is_closed = true;
  }

  const ImportTarget& target_;
  const ChatApi& api_;
  Conversations conversations_;
  std::string loose_;
  uint64_t loose_line_ = 0;
};

}  // namespace

void read_conversations(const Services& services, const std::string& path,
                        const ImportTarget& target, const ChatApi& api) {
  ChatLog log(target, api);
  read_records(services, path, target,
               {[&](Value record, uint64_t line) { log.add(record, line); },
                [&] { log.end_loose_messages(); }});
  log.finish();
}

}  // namespace hame
