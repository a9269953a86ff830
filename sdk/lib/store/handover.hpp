// Passes episodes from an importer to the store's writer. Reading, cleaning and writing each take
// about a third of an import's time, so each has a thread.
#pragma once

#include <utility>

#include <hame/base/relay.hpp>
#include <hame/store/writer.hpp>

namespace hame {

// Compiling holds a capture in memory, and no import takes one past this.
inline constexpr uint64_t largest_capture = uint64_t{64} << 30;

// Each call may throw what the writer threw for an earlier episode.
class Handover {
 public:
  explicit Handover(CaptureWriter& writer) : writer_(writer) {}

  void add(const hame_episode_events& episode) {
    for (const NewEvent& event :
         load_.episodes.emplace_back(EventBatch::copy_of(episode)).events) {
      load_.bytes += sizeof event + event.payload.size();
    }
    if (load_.bytes >= load_size) {
      send();
    }
  }

  // Identical records are kept apart within a source, and are repeats across sources.
  void start_source() { load_.source_starts.insert(load_.episodes.size()); }

  // Afterwards the writer has everything, and is the caller's again.
  void finish() {
    send();
    cleaning_.finish();
    writing_.finish();
  }

 private:
  static constexpr size_t load_size = size_t{256} << 10;

  struct Load {
    std::vector<EventBatch> episodes;
    std::set<size_t> source_starts;  // positions in `episodes`
    size_t bytes = 0;
  };

  void send() { cleaning_.add(std::exchange(load_, {})); }

  void clean(Load& load) {
    for (EventBatch& episode : load.episodes) {
      writer_.cleaner_.clean(episode);
    }
    writing_.add(std::move(load));
  }

  void write(const Load& load) {
    for (size_t place = 0; const EventBatch& episode : load.episodes) {
      if (load.source_starts.contains(place++)) {
        writer_.occurrences_.clear();
      }
      writer_.add_clean(episode);
    }
    if (writer_.spool_.bytes() > largest_capture) {
      throw Error("the capture would be over 64 GiB; import into a new one");
    }
  }

  CaptureWriter& writer_;
  Load load_;
  Relay<Load> writing_{[this](Load& load) { write(load); }};
  Relay<Load> cleaning_{[this](Load& load) { clean(load); }};
};

}  // namespace hame
