// Records events as they happen, for hooks, the daemon, the MCP proxy and runs of packages.
#pragma once

#include <mutex>

#include <hame/store/store.hpp>

namespace hame {

// Any thread.
class Recorder {
 public:
  explicit Recorder(const Services& services) : store_(services), cleaner_(store_.cleaner()) {}

  // Throws if the capture is finished.
  void open(const std::string& capture);

  // An event with no id gets one from `delivery`, so a delivery that is repeated counts once.
  // Throws if the capture is finished or is not there.
  void record(const std::string& capture, std::vector<EventBatch> batches,
              std::string delivery = "");

  std::optional<std::string> capture_of_token(std::string_view token);

 private:
  void expect_open(const std::string& capture);

  std::mutex mutex_;
  Store store_;
  Cleaner cleaner_;
};

// One episode of a capture, which is made if it is new. A fault is logged once, and never thrown:
// the work that is being recorded comes first.
class EpisodeRecorder {
 public:
  // With "" for the episode, it makes a name up that starts with `prefix`.
  EpisodeRecorder(const Services& services, std::string capture, const std::string& episode,
                  const std::string& prefix);

  const std::string& episode() const { return episode_; }
  void add(NewEvent event);

 private:
  Services services_;
  Recorder recorder_;
  std::string capture_;
  std::string episode_;
  std::string run_;  // keeps ids apart where two runs add to one episode
  std::once_flag complained_;
};

}  // namespace hame
