// What the daemon answers, apart from how HTTP carries it.
#pragma once

#include <map>

#include <hame/host.hpp>
#include <hame/store/recorder.hpp>

namespace hame::daemon {

struct Request {
  std::string method;
  std::string path;
  std::string capture;  // the query's `cap`
  std::string delivery;
  std::string body;
};

struct Refusal : Error {
  Refusal(int http_status, const std::string& message) : Error(message), status(http_status) {}
  int status;
};

// The one capture that a token opens; nothing for the daemon's own token, which opens all.
using Grant = std::optional<std::string>;

// Made on the main thread, and then used on any.
class Routes {
 public:
  Routes(const Services& services, const std::string& own_token, uint64_t events_per_minute);

  // Both throw a Refusal, or an Error for a request that was sound and failed.
  Grant admit(const std::string& token);
  std::string answer(const Request& request, const Grant& grant);

 private:
  std::string ingest(const Request& request, const Grant& grant);
  void record(const std::string& capture, std::vector<EventBatch> batches, const Request& request,
              const Grant& grant);
  std::string control(const Request& request, const Grant& grant) const;

  Services services_;
  std::string own_token_hash_;
  uint64_t events_per_minute_;
  std::map<std::string, Host> hosts_;
  Recorder recorder_;

  std::mutex mutex_;  // for the next two
  int64_t minute_ = 0;
  std::map<std::string, uint64_t> events_this_minute_;
};

}  // namespace hame::daemon
