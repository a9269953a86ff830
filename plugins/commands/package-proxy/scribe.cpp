#include "scribe.hpp"

#include <hame/base/digest.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/value/json.hpp>

namespace hame::proxy {
namespace {

using Type = ChatItem::Type;

std::string episode_of(const ChatItems& items) {
  Sha256 hasher;
  for (const ChatItem& item : items) {
    hasher.add(item.id).add(item.tool).add(to_json(item.value.decoded()));
    if (item.type == Type::call) {
      return "talk-" + hasher.finish().substr(0, 16);
    }
  }
  return "";
}

}  // namespace

Scribe::Scribe(const Services& services, std::string capture)
    : recorder_(services), capture_(std::move(capture)) {
  recorder_.open(capture_);
}

void Scribe::record(const Turn& turn, const ChatItems& reply, std::string_view key) {
  constexpr size_t most_remembered = 100'000;
  constexpr size_t shortest_key = 8;
  const std::string episode = episode_of(turn.items);
  if (episode.empty()) {
    return;
  }
  ChatItems items = turn.items;
  if (!std::ranges::contains(reply, Type::call, &ChatItem::type)) {
    items.insert(items.end(), reply.begin(), reply.end());
  }
  EpisodeEvents all;
  for (bool is_replying = false; const ChatItem& item : items) {
    if (item.type != Type::unknown) {
      add_item(all, item, is_replying);
    }
  }
  std::unique_lock lock(mutex_);
  if (recorded_.size() > most_remembered) {
    recorded_.clear();
  }
  // One less, since the agent may not have kept the last reply as it was.
  const size_t known =
      std::min(std::max<size_t>(std::exchange(recorded_[episode], all.size()), 1) - 1, all.size());
  lock.unlock();
  std::vector<NewEvent> events(all.events().begin() + static_cast<long>(known),
                               all.events().end());
  for (NewEvent& event : events) {
    event.payload = key.size() < shortest_key ? event.payload
                                              : replaced(event.payload, key, "<the caller's key>");
  }
  recorder_.record(capture_, {{episode, "", std::move(events)}});
}

}  // namespace hame::proxy
