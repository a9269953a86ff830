#include "http.hpp"

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include <curl/curl.h>
#include <fmt/format.h>

namespace hame::openai {
using namespace std::chrono_literals;
namespace {

constexpr size_t largest_response = size_t{64} << 20;

size_t receive(const char* data, size_t, size_t size, std::string* body) {
  body->append(data, size);
  return body->size() > largest_response ? 0 : size;
}

int is_cancelled(const Services* services, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return services->cancelled() ? 1 : 0;
}

bool may_pass(CURLcode code, long status) {
  if (code == CURLE_OK) {
    return status == 408 || status == 429 || status >= 500;
  }
  return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_GOT_NOTHING ||
         code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_PARTIAL_FILE;
}

void wait(const Services& services, std::chrono::milliseconds time) {
  for (constexpr auto slice = 50ms; time > 0ms; time -= slice) {
    services.stop_if_cancelled();
    std::this_thread::sleep_for(slice);
  }
}

}  // namespace

Response post(const Services& services, const Server& server, const std::string& json) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"),
      curl_slist_free_all);
  CURL* curl = handle.get();
  if (!server.key.empty()) {
    curl_slist_append(headers.get(), ("Authorization: Bearer " + server.key).c_str());
  }
  Response response;
  curl_easy_setopt(curl, CURLOPT_URL, server.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json.c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * server.timeout_seconds));
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &services);

  constexpr std::chrono::milliseconds longest_wait = 60s;
  std::chrono::milliseconds backoff = 250ms;
  for (long attempt = 1;; ++attempt, backoff = std::min(2 * backoff, longest_wait)) {
    response.body.clear();
    const CURLcode code = curl_easy_perform(curl);
    services.stop_if_cancelled();
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    if (attempt >= server.attempts || !may_pass(code, response.status)) {
      if (code != CURLE_OK) {
        throw Error(fmt::format("the model server at {} did not answer: {}", server.url,
                                curl_easy_strerror(code)));
      }
      return response;
    }
    curl_off_t asked_seconds = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &asked_seconds);
    wait(services, std::clamp<std::chrono::milliseconds>(std::chrono::seconds(asked_seconds),
                                                         backoff, longest_wait));
  }
}

}  // namespace hame::openai
