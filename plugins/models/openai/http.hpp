// One POST, tried again after the faults that pass: time-outs, 429 and 5xx.
#pragma once

#include <hame/http/client.hpp>
#include <hame/services.hpp>

namespace hame::openai {

struct Server {
  std::string url;
  std::string key;
  double timeout_seconds;
  long attempts;
};

// Returns the last response, whatever its status. Throws if there never was one.
HttpResponse post(const Services& services, const Server& server, const std::string& json);

}  // namespace hame::openai
