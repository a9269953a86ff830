// Streamable HTTP: each message is a POST, whose answer is JSON or a stream of events.
#include <atomic>
#include <future>
#include <list>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/mcp/http_headers.hpp>
#include <hame/mcp/protocol.hpp>
#include <hame/mcp/transport.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame::mcp {
using namespace std::chrono_literals;
namespace {

// Takes whole server-sent events off the front of a body.
struct EventReader {
  template <class Deliver>
  void read(std::string& body, Deliver deliver) {
    if (const size_t whole = std::string_view(body).substr(searched).rfind('\n');
        whole != std::string::npos) {
      for (const std::string_view line :
           lines_of(std::string_view(body).substr(0, searched + whole + 1))) {
        if (line.starts_with("data:")) {
          data += trim(line.substr(5));
        } else if (line.starts_with("id:")) {
          last_id = trim(line.substr(3));
        } else if (line.empty() && !data.empty()) {
          deliver(std::exchange(data, ""));
        }
      }
      body.erase(0, searched + whole + 1);
    }
    searched = body.size();
    if (data.size() > LineReader::longest_line) {
      throw Error("a message is over 256 MiB");
    }
  }

  std::string data;
  std::string last_id;
  size_t searched = 0;
};

class HttpTransport : public Transport {
 public:
  HttpTransport(const ToolServer& server, Listener listener)
      : url_(server.url), listener_(std::move(listener)), headers_(server.headers) {}

  ~HttpTransport() override {
    closing_ = true;
    requests_.clear();
    standing_requests_.clear();
    std::string ignored;
    if (headers_.has_session()) {
      abi::guarded(abi::sink_into(ignored), [&] {
        HttpClient().send({"DELETE", url_, headers_.of({}), "", 2}, [] { return false; });
      });
    }
  }

  void send(std::string_view text) override {
    table_.clear();
    const Value message = table_.try_parse(text);
    const std::string_view method = message["method"].text();
    const std::string id = message["method"] && message["id"] ? to_json(message["id"]) : "";
    HttpRequest request{"POST", url_, with_lock([&] { return headers_.of(message); }),
                        std::string(text)};
    if (method == "notifications/cancelled") {
      with_lock([&] { return cancelled_.insert(to_json(message["params"]["requestId"])); });
    }
    requests_.remove_if([](const auto& request_in_hand) {
      return request_in_hand.wait_for(0s) == std::future_status::ready;
    });
    // Requests may overlap. Anything else must arrive before what follows it.
    if (id.empty() || method == "initialize") {
      request.seconds = 60;
      exchange(request, id);
    } else {
      requests_.push_back(
          std::async(std::launch::async, &HttpTransport::exchange, this, std::move(request), id));
    }
    if (method == "notifications/initialized") {
      const HttpRequest listen{"GET", url_, with_lock([&] { return headers_.of({}); })};
      standing_requests_.push_back(
          std::async(std::launch::async, &HttpTransport::exchange, this, listen, ""));
    } else if (method == "subscriptions/listen" && !id.empty()) {
      standing_requests_.splice(standing_requests_.end(), requests_, std::prev(requests_.end()));
    }
  }

  bool has_ended() const override { return false; }

  int finish(const StopTest& should_stop) override {
    for (const auto& request : requests_) {
      while (request.wait_for(50ms) != std::future_status::ready && !should_stop()) {
      }
    }
    return 0;
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> with_lock(Work work) {
    const std::lock_guard lock(mutex_);
    return work();
  }

  // `id` is that of the request, as JSON; "" if no answer is due.
  void exchange(HttpRequest request, const std::string& id) {
    const ValueTable table;
    std::unique_ptr<HttpClient> client = with_lock([&] {
      auto taken = idle_.empty() ? std::make_unique<HttpClient>() : std::move(idle_.back());
      idle_.resize(idle_.empty() ? 0 : idle_.size() - 1);
      return taken;
    });
    bool is_answered = false;
    const auto deliver = [&](const HttpResponse& response, const std::string& text) {
      const Value message = table.try_parse(text);
      // An error about the HTTP request has no id, and its caller would wait for ever.
      if (message.is_array() || message["method"] || (message["id"] && !message["id"].is_null())) {
        with_lock([&] { headers_.learn(response, message); });
        is_answered |= !message["method"] && to_json(message["id"]) == id;
        listener_(text.find_first_of("\r\n") == std::string::npos ? text : to_json(message));
      }
    };
    const auto should_stop = [&] {
      return closing_ || with_lock([&] { return cancelled_.contains(id); });
    };
    std::string cause;
    abi::guarded(abi::sink_into(cause), [&] {
      for (EventReader events; !should_stop(); std::this_thread::sleep_for(250ms)) {
        HttpResponse response = client->send(request, should_stop, [&](HttpResponse& so_far) {
          if (so_far.headers["content-type"].starts_with("text/event-stream")) {
            events.read(so_far.body, [&](const std::string& text) { deliver(so_far, text); });
          }
        });
        deliver(response, response.body);
        cause = response.fault.empty()
                    ? fmt::format("HTTP {} {}", response.status,
                                  table.try_parse(response.body)["error"]["message"].text())
                    : response.fault;
        // A server may close a stream that it has numbered, and go on with it when asked.
        if (is_answered || events.last_id.empty() || response.status != 200) {
          break;
        }
        request = {"GET", url_, request.headers};
        request.headers["last-event-id"] = events.last_id;
        events = {.last_id = events.last_id};
      }
    });
    if (!id.empty() && !is_answered && !should_stop()) {
      listener_(to_json(refusal(table, table.parse(id), Fault::internal,
                                fmt::format("the MCP server did not answer: {}", trim(cause)))));
    }
    with_lock([&] {
      idle_.push_back(std::move(client));
      cancelled_.erase(id);
    });
  }

  const std::string url_;
  const Listener listener_;
  ValueTable table_;
  std::atomic<bool> closing_ = false;

  std::mutex mutex_;  // for the next three
  MessageHeaders headers_;
  std::vector<std::unique_ptr<HttpClient>> idle_;
  std::set<std::string> cancelled_;

  std::list<std::future<void>> requests_;
  std::list<std::future<void>> standing_requests_;  // streams that last as long as the connection
};

}  // namespace

std::unique_ptr<Transport> connect_http(const ToolServer& server, Listener listener) {
  return std::make_unique<HttpTransport>(server, std::move(listener));
}

}  // namespace hame::mcp
