#include "listener.hpp"

#include <utility>

#include <fmt/format.h>
#include <httplib.h>

#include <hame/base/text.hpp>

namespace hame::daemon {
namespace {

// A connection has a thread for as long as it is open, so a fixed pool would starve the rest.
class ThreadEach : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> work) override {
    std::unique_lock lock(mutex_);
    waiting_.push_back(std::move(work));
    if (idle_ < waiting_.size() && threads_.size() < most_threads) {
      threads_.emplace_back([this] { serve(); });
    }
    lock.unlock();
    changed_.notify_one();
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    changed_.notify_all();
    threads_.clear();
  }

 private:
  static constexpr size_t most_threads = 900;

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      ++idle_;
      changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      --idle_;
      if (waiting_.empty()) {
        return;
      }
      const std::function<void()> work = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      work();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

bool is_loopback(std::string_view authority) {
  const size_t port = authority.rfind(':');
  const bool has_port =
      port != std::string_view::npos && std::ranges::all_of(authority.substr(port + 1), is_digit);
  return contains(std::array{"127.0.0.1", "localhost", "[::1]"},
                  lower(has_port ? authority.substr(0, port) : authority));
}

void expect_local(const httplib::Request& request) {
  const std::string origin = request.get_header_value("Origin");
  // `null` is what a sandboxed page sends, and jdsl's protocol lets it in. It has no token.
  if (request.has_header("Origin") && origin != "null" &&
      !(origin.starts_with("http://") && is_loopback(origin.substr(7)))) {
    throw Refusal(403, "requests from web pages are refused");
  }
  if (request.has_header("Host") && !is_loopback(request.get_header_value("Host"))) {
    throw Refusal(403, "the Host must be 127.0.0.1, localhost or [::1]");
  }
}

}  // namespace

class Listener::Server : public httplib::Server {
 public:
  Server(Routes& routes, const std::string& host, int port, size_t largest_body)
      : routes_(routes), largest_body_(largest_body) {
    new_task_queue = [] { return new ThreadEach; };
    set_tcp_nodelay(true);
    set_keep_alive_max_count(100'000);
    set_keep_alive_timeout(2);
    // The default would let a second daemon share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    Get(".*", [this](const auto& request, auto& response) { handle(request, response, nullptr); });
    Post(".*", [this](const auto& request, auto& response, const httplib::ContentReader& body) {
      handle(request, response, &body);
    });
    const std::string address = host == "localhost" ? "127.0.0.1" : host;
    port = port == 0 ? bind_to_any_port(address) : bind_to_port(address, port) ? port : -1;
    if (port < 0) {
      throw Error(fmt::format(
          "cannot listen on {}: {}; stop what has the port, or choose another with --port", host,
          std::strerror(errno)));
    }
    ::listen(svr_sock_, SOMAXCONN);  // the library was built with a backlog of 5
    url = fmt::format("http://{}:{}", host == "::1" ? "[::1]" : host, port);
    thread_ = std::jthread([this] { listen_after_bind(); });
    while (!is_running()) {
      std::this_thread::yield();
    }
  }

  ~Server() override { stop(); }

  std::string url;

 private:
  void handle(const httplib::Request& request, httplib::Response& response,
              const httplib::ContentReader* body) {
    const bool has_body =
        request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    body = has_body && !request.is_multipart_form_data() ? body : nullptr;
    std::string reply;
    try {
      expect_local(request);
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
  std::jthread thread_;
};

Listener::Listener(Routes& routes, const std::string& host, int port, size_t largest_body)
    : server_(std::make_unique<Server>(routes, host, port, largest_body)) {}

Listener::~Listener() = default;

std::string Listener::url() const {
  return server_->url;
}

}  // namespace hame::daemon
