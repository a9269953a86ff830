#include <fmt/format.h>
#include <poll.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/server/bounded_stream.hpp>
#include <hame/server/loopback.hpp>

namespace hame {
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

}  // namespace

const char* why_not_local(const httplib::Request& request) {
  const std::string origin = request.get_header_value("Origin");
  if (request.has_header("Origin") && origin != "null" &&
      !(origin.starts_with("http://") && is_loopback(origin.substr(7)))) {
    return "requests from web pages are refused";
  }
  if (request.has_header("Host") && !is_loopback(request.get_header_value("Host"))) {
    return "the Host must be 127.0.0.1, localhost or [::1]";
  }
  return nullptr;
}

LoopbackServer::LoopbackServer(size_t largest_body) : largest_body_(largest_body) {
  new_task_queue = [] { return new ThreadEach; };
  set_tcp_nodelay(true);
  set_keep_alive_max_count(100'000);
  set_keep_alive_timeout(2);
  // The default would let a second daemon share the port.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
}

bool LoopbackServer::process_and_close_socket(socket_t socket) {
  const auto serve = [&](httplib::Stream& stream) { return serve_request(stream); };
  while (has_input(socket) &&
         httplib::detail::process_client_socket(socket, read_timeout_sec_, read_timeout_usec_,
                                                write_timeout_sec_, write_timeout_usec_, serve)) {
  }
  shutdown(socket, SHUT_RDWR);
  return close(socket) == 0;
}

// False once the connection has been idle for too long, or the server is stopped.
bool LoopbackServer::has_input(socket_t socket) const {
  constexpr int moment_ms = 50;
  pollfd readable{socket, POLLIN, 0};
  for (time_t left = 1000 * keep_alive_timeout_sec_; left > 0 && svr_sock_ != INVALID_SOCKET;
       left -= moment_ms) {
    if (poll(&readable, 1, moment_ms) > 0) {
      return true;
    }
  }
  return false;
}

// Many clients read no answer until they have sent everything, and lose it if the socket is
// closed.
void LoopbackServer::linger(socket_t socket) const {
  constexpr double most_seconds = 5;
  std::array<char, 1 << 16> dropped;
  shutdown(socket, SHUT_WR);
  for (const Stopwatch watch; watch.seconds() < most_seconds && has_input(socket) &&
                              recv(socket, dropped.data(), dropped.size(), 0) > 0;) {
  }
}

// Whether the connection stays open.
bool LoopbackServer::serve_request(httplib::Stream& stream) {
  constexpr size_t largest_head = size_t{64} << 10;
  BoundedStream bounded(stream, largest_head);
  bool has_head = false;
  bool is_last = false;
  const bool is_answered = process_request(bounded, false, is_last, [&](httplib::Request&) {
    has_head = true;
    bounded.allow(2 * largest_body_ + largest_head);  // chunks take room of their own
  });
  if (bounded.was_overrun()) {
    stream.write(fmt::format(
        "HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
        has_head ? "413 The body is too large" : "431 The address and headers are over 64 KiB"));
    linger(stream.socket());
  }
  return is_answered && !is_last && !bounded.was_overrun();
}

std::string LoopbackServer::start(const std::string& host, int port) {
  const std::string address = host == "localhost" ? "127.0.0.1" : host;
  port = port == 0 ? bind_to_any_port(address) : bind_to_port(address, port) ? port : -1;
  if (port < 0) {
    throw Error(fmt::format(
        "cannot listen on {}: {}; stop what has the port, or choose another with --port", host,
        std::strerror(errno)));
  }
  ::listen(svr_sock_, SOMAXCONN);  // the library was built with a backlog of 5
  thread_ = std::jthread([this] { listen_after_bind(); });
  while (!is_running()) {
    std::this_thread::yield();
  }
  return fmt::format("http://{}:{}", host == "::1" ? "[::1]" : host, port);
}

}  // namespace hame
