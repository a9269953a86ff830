// One POST, tried again after the faults that pass: time-outs, 429 and 5xx.
#pragma once

#include <hame/services.hpp>

namespace hame::openai {

struct Server {
  std::string url;
  std::string key;
  double timeout_seconds;
  long attempts;
};

struct Response {
  long status = 0;
  std::string body;
};

// Returns the last response, whatever its status. Throws if there never was one.
Response post(const Services& services, const Server& server, const std::string& json);

}  // namespace hame::openai
