// Passes episodes from an importer to the store's writer, which works on a second thread: reading
// and writing each take about half of an import's time.
#pragma once

#include <future>
#include <utility>

#include <hame/importer.hpp>
#include <hame/store/writer.hpp>

namespace hame::capture {

// Each call may throw what the writer threw for an earlier episode.
class Handover {
 public:
  explicit Handover(CaptureWriter& writer) : writer_(writer) {}

  void add(const hame_episode_events& episode) {
    for (const NewEvent& event : batch_.emplace_back(EventBatch::copy_of(episode)).events) {
      batch_bytes_ += event.payload.size();
    }
    if (batch_bytes_ >= batch_size) {
      send();
    }
  }

  // As CaptureWriter's, but in its turn among the episodes.
  void start_source() { source_starts_.insert(batch_.size()); }

  // Afterwards the writer has everything, and is the caller's again.
  void finish() {
    send();
    writing_.get();
  }

 private:
  // A thread that lives only a few milliseconds tends to stay on its parent's core.
  static constexpr size_t batch_size = size_t{8} << 20;

  void send() {
    if (writing_.valid()) {
      writing_.get();
    }
    batch_bytes_ = 0;
    in_writing_.clear();
    std::swap(batch_, in_writing_);
    writing_ = std::async(std::launch::async, [this, starts = std::exchange(source_starts_, {})] {
      for (size_t i = 0; i <= in_writing_.size(); ++i) {
        if (starts.contains(i)) {
          writer_.start_source();
        }
        if (i < in_writing_.size()) {
          writer_.add(in_writing_[i].name, in_writing_[i].origin, in_writing_[i].events);
        }
      }
    });
  }

  CaptureWriter& writer_;
  std::vector<EventBatch> batch_;
  std::vector<EventBatch> in_writing_;
  std::set<size_t> source_starts_;  // positions in `batch_`
  size_t batch_bytes_ = 0;
  std::future<void> writing_;  // last, so that it is waited for before the rest is destroyed
};

}  // namespace hame::capture
