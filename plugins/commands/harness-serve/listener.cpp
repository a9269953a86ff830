#include "listener.hpp"

#include <utility>

#include <fmt/format.h>

#include <hame/server/loopback.hpp>

namespace hame::daemon {
class Listener::Server {
 public:
  Server(Routes& routes, const std::string& host, int port, size_t largest_body)
      : routes_(routes), largest_body_(largest_body), server_(largest_body) {
    server_.Get(
        ".*", [this](const auto& request, auto& response) { handle(request, response, nullptr); });
    server_.Post(".*",
                 [this](const auto& request, auto& response, const httplib::ContentReader& body) {
                   handle(request, response, &body);
                 });
    url = server_.start(host, port);
  }

  std::string url;

 private:
  void handle(const httplib::Request& request, httplib::Response& response,
              const httplib::ContentReader* body) {
    const bool has_body =
        request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    body = has_body && !request.is_multipart_form_data() ? body : nullptr;
    std::string reply;
    try {
      // jdsl's protocol lets a sandboxed page in. It has no token.
      if (const char* why = why_not_local(request)) {
        throw Refusal(403, why);
      }
      if (request.get_header_value<uint64_t>("Content-Length") > largest_body_) {
        refuse_size();
      }
      const std::string token = request.get_header_value("X-JDSL-Capture-Token");
      const Grant grant = routes_.admit(token.empty() ? request.get_param_value("token") : token);
      Request asked{request.method, request.path, request.get_param_value("cap"),
                    request.get_header_value("X-Hame-Delivery")};
      if (body) {
        (*std::exchange(body, nullptr))([&](const char* data, size_t size) {
          return asked.body.append(data, size).size() <= largest_body_;
        });
      }
      if (asked.body.size() > largest_body_) {
        refuse_size();
      }
      reply = routes_.answer(asked, grant);
      response.status = 200;
    } catch (const std::exception& error) {
      const auto* refusal = dynamic_cast<const Refusal*>(&error);
      response.status = refusal ? refusal->status : 200;  // as jdsl's protocol has it
      write_json_string(reply = R"({"ok":false,"error":)", error.what());
      reply += '}';
    }
    // A client reads no answer until it has sent all of its request.
    if (body && response.status != 413) {
      (*body)([](const char*, size_t) { return true; });
    }
    response.set_content(reply, "application/json");
  }

  [[noreturn]] static void refuse_size() {
    throw Refusal(413, "the body is over capture.largest_request_mb; raise that in the config");
  }

  Routes& routes_;
  size_t largest_body_;
  LoopbackServer server_;
};

Listener::Listener(Routes& routes, const std::string& host, int port, size_t largest_body)
    : server_(std::make_unique<Server>(routes, host, port, largest_body)) {}

Listener::~Listener() = default;

std::string Listener::url() const {
  return server_->url;
}

}  // namespace hame::daemon
