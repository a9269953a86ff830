// The one door into the store. What passes it is checked, redacted and chained, and none of it
// counts until `commit`.
#pragma once

#include <unordered_map>

#include <hame/store/store.hpp>

namespace hame {

struct WriteCounts {
  uint64_t episodes = 0;
  uint64_t events = 0;
  uint64_t repeated_events = 0;   // left out, because the capture had them
  uint64_t renamed_episodes = 0;  // another episode had the name
  uint64_t secrets = 0;           // distinct ones, counted once an episode
};

class CaptureWriter {
 public:
  // Makes the capture if there is none. Other writers wait until this one is destroyed.
  CaptureWriter(Store& store, const std::string& capture_id);

  void add(EventBatch episode);

  // Adds an event to an episode that the capture has, even if the capture is finished.
  void amend(const std::string& episode, NewEvent event);

  // For events that were taken while the capture was still open.
  void ignore_finish() { capture_.finished_at.clear(); }

  const WriteCounts& commit();

 private:
  friend class Handover;

  void add_clean(const EventBatch& episode);
  std::string known_by_content(std::string_view name, std::span<const NewEvent> entries);
  std::optional<std::string> episode_from(const std::string& origin);
  std::string add_episode(const std::string& name, const std::string& origin);
  void append(std::string_view episode, const NewEvent& entry);

  Database& database_;
  Transaction transaction_;
  Capture capture_;
  SpoolAppender spool_;
  Cleaner cleaner_;
  Sha256 hasher_;
  std::unordered_map<std::string, uint64_t> occurrences_;  // in the current source
  std::unordered_map<std::string, uint64_t> last_suffix_;

  WriteCounts counts_;
};

}  // namespace hame
