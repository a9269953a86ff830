// HTTP requests, with libcurl.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace hame {

using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string body;
  double seconds = 0;  // for all of it; 0 for no limit
};

struct HttpResponse {
  long status = 0;
  Headers headers;  // with names in lower case
  std::string body;
  long retry_after = 0;   // seconds
  std::string fault;      // why the response did not arrive whole; "" if it did
  bool has_head = false;  // the status and the headers have arrived
  bool may_pass = false;  // the fault is a time-out or a broken connection
};

class HttpClient;

// One request, whose response is taken as it arrives. It borrows the client and the request.
class HttpExchange {
 public:
  HttpExchange(HttpClient& client, const HttpRequest& request);
  HttpExchange(const HttpExchange&) = delete;
  HttpExchange& operator=(const HttpExchange&) = delete;
  ~HttpExchange();

  // Waits a moment for more of the response. False once it has ended.
  bool advance();

  HttpResponse response;

 private:
  void* connections_;
  void* transfer_;
  std::shared_ptr<void> headers_;
  bool has_begun_ = false;
};

// Keeps its connections open. For one thread at a time.
class HttpClient {
 public:
  HttpClient();

  // `on_data` may take what has arrived out of the body, which is otherwise limited to 256 MiB.
  HttpResponse send(const HttpRequest& request, const std::function<bool()>& should_stop,
                    const std::function<void(HttpResponse&)>& on_data = {});

 private:
  friend class HttpExchange;

  std::unique_ptr<void, void (*)(void*)> connections_;
};

}  // namespace hame
