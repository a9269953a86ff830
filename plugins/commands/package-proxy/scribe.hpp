// Records the conversations that pass, each as one episode. Any thread.
#pragma once

#include <unordered_map>

#include <hame/store/recorder.hpp>

#include "turn.hpp"

namespace hame::proxy {

class Scribe {
 public:
  Scribe(const Services& services, std::string capture);

  // A conversation is known by its start and its first call, and so is recorded from then on. A
  // call is taken from the next request, which shows that the agent made it.
  void record(const Turn& turn, const ChatItems& reply, std::string_view key);

 private:
  Recorder recorder_;
  std::string capture_;
  std::mutex mutex_;
  std::unordered_map<std::string, size_t> recorded_;  // events, by episode; it only saves work
};

}  // namespace hame::proxy
