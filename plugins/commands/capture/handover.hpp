// Passes episodes from an importer to the store's writer, which works on a second thread: reading
// and writing each take about half of an import's time.
#pragma once

#include <future>

#include <hame/importer.hpp>
#include <hame/store/writer.hpp>

namespace hame::capture {

// Each call may throw what the writer threw for an earlier episode.
class Handover {
 public:
  explicit Handover(CaptureWriter& writer) : writer_(writer) {}

  void add(const hame_episode_events& episode) {
    Episode& copy = batch_.emplace_back(
        Episode{std::string(abi::view(episode.name)), std::string(abi::view(episode.origin))});
    for (const hame_event& event : std::span(episode.events, episode.count)) {
      copy.events.push_back(NewEvent::copy_of(event));
      batch_bytes_ += event.payload.size;
    }
    if (batch_bytes_ >= batch_size) {
      send();
    }
  }

  // Afterwards the writer has everything, and is the caller's again.
  void finish() {
    send();
    writing_.get();
  }

 private:
  struct Episode {
    std::string name;
    std::string origin;
    std::vector<NewEvent> events;
  };

  // A thread that lives only a few milliseconds tends to stay on its parent's core.
  static constexpr size_t batch_size = size_t{8} << 20;

  void send() {
    if (writing_.valid()) {
      writing_.get();
    }
    batch_bytes_ = 0;
    in_writing_.clear();
    std::swap(batch_, in_writing_);
    writing_ = std::async(std::launch::async, [this] {
      for (const Episode& episode : in_writing_) {
        writer_.add(episode.name, episode.origin, episode.events);
      }
    });
  }

  CaptureWriter& writer_;
  std::vector<Episode> batch_;
  std::vector<Episode> in_writing_;
  size_t batch_bytes_ = 0;
  std::future<void> writing_;  // last, so that it is waited for before the rest is destroyed
};

}  // namespace hame::capture
