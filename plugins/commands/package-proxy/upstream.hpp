// Passes a request on, and its response back as it arrives. Any thread.
#pragma once

#include <hame/http/client.hpp>
#include <hame/server/loopback.hpp>

namespace hame::proxy {

class Upstream {
 public:
  // `url` stands for the proxy's own /v1.
  Upstream(std::string url, std::function<bool()> is_stopping)
      : url_(std::move(url)), is_stopping_(std::move(is_stopping)) {}

  // Keeps cpp-httplib from decoding, splitting or compressing what should only pass through.
  static void keep_raw(httplib::Request& request);

  // `done` gets a successful response's body, if `wants_body`, once the client has all of it.
  void forward(const httplib::Request& request, std::string body, httplib::Response& response,
               bool wants_body, std::function<void(const std::string&)> done);

 private:
  struct Passage;

  std::shared_ptr<HttpClient> borrow_client();

  std::string url_;
  std::function<bool()> is_stopping_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpClient>> idle_;  // with their open connections
};

// In a form that both providers' clients read.
void set_error(httplib::Response& response, int status, const std::string& message);

}  // namespace hame::proxy
