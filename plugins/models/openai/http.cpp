#include "http.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/format.h>

namespace hame::openai {
using namespace std::chrono_literals;
namespace {

void wait(const Services& services, std::chrono::milliseconds time) {
  for (constexpr auto slice = 50ms; time > 0ms; time -= slice) {
    services.stop_if_cancelled();
    std::this_thread::sleep_for(slice);
  }
}

}  // namespace

HttpResponse post(const Services& services, const Server& server, const std::string& json) {
  HttpRequest request{
      "POST", server.url, {{"Content-Type", "application/json"}}, json, server.timeout_seconds};
  if (!server.key.empty()) {
    request.headers["Authorization"] = "Bearer " + server.key;
  }
  HttpClient client;
  constexpr std::chrono::milliseconds longest_wait = 60s;
  std::chrono::milliseconds backoff = 250ms;
  for (long attempt = 1;; ++attempt, backoff = std::min(2 * backoff, longest_wait)) {
    HttpResponse response = client.send(request, [&] { return services.cancelled(); });
    services.stop_if_cancelled();
    const bool may_pass =
        response.fault.empty()
            ? response.status == 408 || response.status == 429 || response.status >= 500
            : response.may_pass;
    if (attempt >= server.attempts || !may_pass) {
      if (!response.fault.empty()) {
        throw Error(
            fmt::format("the model server at {} did not answer: {}", server.url, response.fault));
      }
      return response;
    }
    wait(services, std::clamp<std::chrono::milliseconds>(
                       std::chrono::seconds(response.retry_after), backoff, longest_wait));
  }
}

}  // namespace hame::openai
