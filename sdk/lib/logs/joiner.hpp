// Each request to a model repeats the conversation so far, so those that extend one another are
// joined into one episode.
#pragma once

#include <optional>
#include <unordered_set>

#include <hame/logs/conversations.hpp>
#include <hame/logs/episode_events.hpp>

namespace hame {

struct Exchange {
  std::string name;
  ChatItems items;    // the request's, and then the response's
  size_t asked = 0;   // how many are the request's
  std::string id;     // of the response
  std::string after;  // the response or conversation that it continues, where the server has that
  bool is_logged_with_response = false;  // which has no items if the request failed
  Value outcome;
};

class Joiner {
 public:
  explicit Joiner(const ImportTarget& target) : target_(target) {}

  void add(const Exchange& exchange);

  // What an earlier file had is not added again.
  void start_file() { ++file_; }

  void finish();

 private:
  struct Conversation {
    std::string name;
    std::string origin;
    EpisodeEvents events;
    std::optional<NewEvent> outcome;
    uint64_t tip = 0;            // the hash of its last exchange
    uint64_t asked_tip = 0;      // and of that one's request
    size_t asked_events = 0;     // how many events it had then
    std::vector<uint64_t> tail;  // the hash of each item, from its last call on
    bool has_unique_ids = false;
    bool is_replying = false;
    bool is_closed = false;
  };

  // Of each item, and of all the items before each position.
  struct Hashes {
    std::vector<uint64_t> items;
    std::vector<uint64_t> prefixes;
  };

  // A conversation, and how many of the exchange's items it has already.
  struct Place {
    size_t index;
    size_t known;
  };

  Place place_of(const Exchange& exchange, const Hashes& hashes);
  std::optional<Place> place_by_history(const Exchange& exchange, const Hashes& hashes);
  std::optional<Place> place_by_calls(const Exchange& exchange, const Hashes& hashes);
  Conversation* open_one(const std::string& id);
  void append(size_t index, const ChatItem& item, uint64_t hash);
  void close(Conversation& conversation);

  const ImportTarget& target_;
  std::vector<Conversation> all_;
  std::unordered_multimap<uint64_t, size_t> by_tip_;
  std::unordered_map<std::string, size_t> by_id_;  // of responses and of calls
  std::unordered_map<std::string, size_t> starts_;
  std::unordered_set<uint64_t> outgrown_;  // histories that some exchange goes beyond
  std::unordered_map<uint64_t, size_t> first_files_;
  std::optional<size_t> unanswered_;  // if the last record was a request alone
  size_t file_ = 0;
};

}  // namespace hame
