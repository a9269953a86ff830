#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

#include <hame/base/text.hpp>
#include <hame/logs/joiner.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

using Type = ChatItem::Type;

// A provider's ids are this long. Shorter ones, such as `call_1`, recur in other conversations.
bool is_unique(std::string_view id) {
  return id.size() >= 16;
}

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
  return hashed(hashed(seed, item.id), is_unique(item.id) ? "" : to_json(item.value.decoded()));
}

}  // namespace

void Joiner::add(const Exchange& exchange) {
  const bool is_late_response = unanswered_ && exchange.asked == 0;
  Hashes hashes{.prefixes = {is_late_response ? all_[*unanswered_].tip
                                              : hashed(hashed(0, exchange.name), exchange.after)}};
  for (const ChatItem& item : exchange.items) {
    const uint64_t hash = hashes.items.emplace_back(hash_of(item));
    hashes.prefixes.push_back(
        hashed(hashes.prefixes.back(), {reinterpret_cast<const char*>(&hash), sizeof hash}));
  }
  const uint64_t tip = hashes.prefixes.back();
  const bool has_outcome = exchange.outcome.size() > 0;
  const uint64_t whole = hashed(tip, exchange.id + (has_outcome ? to_json(exchange.outcome) : ""));
  if (first_files_.try_emplace(whole, file_).first->second != file_) {
    return;
  }
  const auto [index, known] =
      is_late_response ? Place{*unanswered_, 0} : place_of(exchange, hashes);
  if (index == all_.size()) {
    // With a response's id it is known again when its log has grown; else by all its content.
    std::string origin = exchange.id.empty() ? "" : fmt::format("chat {} {}", exchange.id, tip);
    origin += origin.empty() ? "" : fmt::format(" {}", ++starts_[origin]);
    all_.push_back({exchange.name, origin});
  }
  Conversation& conversation = all_[index];
  for (size_t i = known; i <= exchange.items.size(); ++i) {
    if (i == exchange.asked) {
      conversation.asked_tip = hashes.prefixes[i];
      conversation.asked_events = conversation.events.size();
    }
    if (i < exchange.items.size()) {
      outgrown_.insert(hashes.prefixes[i]);
      append(index, exchange.items[i], hashes.items[i]);
    }
  }
  conversation.tip = tip;
  by_tip_.emplace(tip, index);
  for (const std::string& id : {exchange.id, exchange.after}) {
    if (!id.empty()) {
      by_id_[id] = index;
    }
  }
  if (has_outcome) {
    conversation.outcome = outcome_event(exchange.outcome);
  }
  // Some logs have the run's reward on every one of its requests.
  if (has_outcome && !exchange.is_logged_with_response) {
    close(conversation);
  }
  unanswered_.reset();
  if (exchange.asked == exchange.items.size() && !conversation.is_closed) {
    unanswered_ = index;
  }
}

Joiner::Conversation* Joiner::open_one(const std::string& id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() || all_[found->second].is_closed ? nullptr : &all_[found->second];
}

Joiner::Place Joiner::place_of(const Exchange& exchange, const Hashes& hashes) {
  if (const Conversation* continued = open_one(exchange.after)) {
    // A try that failed has added the request already.
    const auto known =
        std::ranges::find(hashes.prefixes, continued->tip) - hashes.prefixes.begin();
    return {by_id_.at(exchange.after), static_cast<size_t>(known) % hashes.prefixes.size()};
  }
  if (const auto place = place_by_history(exchange, hashes)) {
    return *place;
  }
  return place_by_calls(exchange, hashes).value_or(Place{all_.size(), 0});
}

std::optional<Joiner::Place> Joiner::place_by_history(const Exchange& exchange,
                                                      const Hashes& hashes) {
  // A whole conversation that adds nothing is another one that happens to be the same.
  const bool is_whole =
      !exchange.is_logged_with_response && exchange.items.back().type == Type::assistant;
  for (size_t known = exchange.asked - (is_whole && exchange.asked > 0 ? 1 : 0); known > 0;
       --known) {
    auto [tip, end] = by_tip_.equal_range(hashes.prefixes[known]);
    std::optional<size_t> labelled;
    while (tip != end) {
      const Conversation& earlier = all_[tip->second];
      if (earlier.tip != tip->first || earlier.is_closed) {
        tip = by_tip_.erase(tip);
      } else if (earlier.outcome && exchange.outcome.size() == 0) {
        labelled = (tip++)->second;
      } else {
        return Place{tip->second, known};
      }
    }
    if (labelled && all_[*labelled].has_unique_ids) {
      return Place{*labelled, known};
    }
  }
  return std::nullopt;
}

// The client has asked again, or has trimmed or edited the history, so its calls must tell.
std::optional<Joiner::Place> Joiner::place_by_calls(const Exchange& exchange,
                                                    const Hashes& hashes) {
  for (size_t at = 0; at < exchange.items.size(); ++at) {
    const ChatItem& item = exchange.items[at];
    Conversation* earlier = is_unique(item.id) ? open_one(std::string(item.id)) : nullptr;
    if (!earlier || earlier->name != exchange.name) {
      continue;
    }
    const size_t index = static_cast<size_t>(earlier - all_.data());
    if (earlier->tip == hashes.prefixes.back() && exchange.is_logged_with_response) {
      return Place{index, exchange.items.size()};
    }
    if (item.type != Type::call && earlier->events.awaits(item.id)) {
      return Place{index, at};
    }
    const size_t again = static_cast<size_t>(
        std::ranges::find(hashes.prefixes, earlier->asked_tip) - hashes.prefixes.begin());
    if (again < exchange.items.size() && earlier->asked_tip != earlier->tip) {
      earlier->events.drop_from(earlier->asked_events);
      earlier->is_replying = false;
      return Place{index, again};
    }

    const size_t end = at + earlier->tail.size();
    if (at < exchange.asked && end < hashes.items.size() &&
        std::ranges::equal(earlier->tail, std::span(hashes.items).subspan(at, end - at))) {
      return Place{index, end};
    }
  }
  return std::nullopt;
}

void Joiner::append(size_t index, const ChatItem& item, uint64_t hash) {
  Conversation& conversation = all_[index];
  add_item(conversation.events, item, conversation.is_replying);
  if (item.type == Type::call) {
    conversation.tail.clear();
    if (is_unique(item.id)) {
      by_id_[std::string(item.id)] = index;
      conversation.has_unique_ids = true;
    }
  }
  conversation.tail.push_back(hash);
}

// Episodes go over whole, so that a secret is known in all of an episode's events.
void Joiner::close(Conversation& conversation) {
  if (conversation.outcome) {
    conversation.events.add(*std::exchange(conversation.outcome, {}));
  }
  std::exchange(conversation.events, {})
      .hand_over(target_, conversation.name, conversation.origin);
  conversation.is_closed = true;
}

void Joiner::finish() {
  for (Conversation& conversation : all_) {
    // As in a log that has the newest request first.
    const bool is_start_of_another =
        outgrown_.contains(conversation.tip) &&
        (conversation.has_unique_ids || (!conversation.outcome && !conversation.origin.empty()));
    if (!is_start_of_another) {
      close(conversation);
    }
  }
}

}  // namespace hame
