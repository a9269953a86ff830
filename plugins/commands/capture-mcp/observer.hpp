// Watches the messages between an MCP client and its server, and records the tools and their
// calls.
#pragma once

#include <map>

#include <hame/store/recorder.hpp>

namespace hame {

// Any thread. A line that is not JSON is passed over.
class McpObserver {
 public:
  explicit McpObserver(EpisodeRecorder& recorder) : recorder_(recorder) {}

  void from_client(std::string_view line);
  void from_server(std::string_view line);

 private:
  struct Asked {
    std::string call;  // "" for a list of the tools
    std::string tool;
    std::string arguments;
  };

  void note_request(Value request);
  void note_answer(Value answer);

  EpisodeRecorder& recorder_;
  std::mutex mutex_;
  ValueTable table_;
  std::map<std::string, Asked> open_;  // by the request's id
  std::vector<Asked> interrupted_;     // calls that the client will send again, with more input
  size_t calls_ = 0;
};

}  // namespace hame
