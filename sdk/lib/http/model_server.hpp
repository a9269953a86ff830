// What model plugins share: finding their server and its key, and asking it patiently.
#pragma once

#include <hame/http/client.hpp>
#include <hame/services.hpp>
#include <hame/value.hpp>

namespace hame {

struct ModelProvider {
  std::string name;    // its section of the config, under `models`
  std::string prefix;  // of the variables PREFIX_BASE_URL and PREFIX_API_KEY
  std::string base_url;
};

struct ModelServer {
  std::string url;
  std::string key_variable;
  std::string key;
  double timeout_seconds;
  long attempts;
  Headers headers{{"Content-Type", "application/json"}};
};

// `url` is the caller's choice, or "".
ModelServer find_model_server(const Services& services, const ModelProvider& provider,
                              const std::string& url);

// Tries again, with growing waits, after a failure that may pass. Throws if no response came.
HttpResponse post(const Services& services, const ModelServer& server, const std::string& json);

// Why the response is of no use, without the key.
std::string complaint(const HttpResponse& response, const ModelServer& server, Value body);

}  // namespace hame
