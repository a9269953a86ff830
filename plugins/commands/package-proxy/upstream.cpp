#include "upstream.hpp"

#include <utility>

#include <hame/base/text.hpp>
#include <hame/value/json.hpp>

namespace hame::proxy {
namespace {

// Marks a header that is hidden from cpp-httplib. No real name has a space.
constexpr std::string_view hidden = "raw ";

// Those of one connection, and those that cpp-httplib adds.
constexpr std::array own_headers{
    "connection", "keep-alive", "transfer-encoding", "content-length", "te",          "upgrade",
    "host",       "expect",     "proxy-connection",  "remote_addr",    "remote_port", "local_addr",
    "local_port"};

}  // namespace

void set_error(httplib::Response& response, int status, const std::string& message) {
  std::string body = R"({"type":"error","error":{"type":"api_error","message":)";
  write_json_string(body, "hame package proxy: " + message);
  response.status = status;
  response.set_content(body + "}}", "application/json");
}

void Upstream::keep_raw(httplib::Request& request) {
  // With no Accept-Encoding the reply is plain, and can be read.
  request.headers.erase("Accept-Encoding");
  request.ranges.clear();
  for (const char* name : {"Content-Type", "Content-Encoding"}) {
    if (auto header = request.headers.extract(name)) {
      header.key().insert(0, hidden);
      request.headers.insert(std::move(header));
    }
  }
}

struct Upstream::Passage {
  std::shared_ptr<HttpClient> client;
  HttpRequest request;
  std::optional<HttpExchange> exchange;
  bool goes_on = true;
  std::string kept;
};

std::shared_ptr<HttpClient> Upstream::borrow_client() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    idle_.push_back(std::make_unique<HttpClient>());
  }
  HttpClient* client = idle_.back().release();
  idle_.pop_back();
  return {client, [this](HttpClient* used) {
            const std::lock_guard returning(mutex_);
            idle_.emplace_back(used);
          }};
}

void Upstream::forward(const httplib::Request& request, std::string body,
                       httplib::Response& response, bool wants_body,
                       std::function<void(const std::string&)> done) {
  const bool is_versioned = request.target.starts_with("/v1/");
  const size_t base = !is_versioned && url_.ends_with("/v1") ? url_.size() - 3 : url_.size();
  // An empty value stops libcurl from adding its own.
  HttpRequest asked{request.method,
                    url_.substr(0, base) + request.target.substr(is_versioned ? 3 : 0),
                    {{"accept", ""}, {"content-type", ""}},
                    std::move(body)};
  for (const auto& [name, value] : request.headers) {
    if (const std::string own = lower(name.substr(name.starts_with(hidden) ? hidden.size() : 0));
        !contains(own_headers, own)) {
      asked.headers[own].append(asked.headers[own].empty() ? "" : ", ").append(value);
    }
  }
  const auto passage = std::make_shared<Passage>(borrow_client(), std::move(asked));
  HttpResponse& answer = passage->exchange.emplace(*passage->client, passage->request).response;
  while (passage->goes_on && !answer.has_head && !is_stopping_()) {
    passage->goes_on = passage->exchange->advance();
  }
  if (!answer.has_head) {
    set_error(response, 502,
              "the upstream did not answer: " +
                  (answer.fault.empty() ? "the proxy is stopping" : answer.fault));
    return;
  }
  response.status = static_cast<int>(answer.status);
  for (const auto& [name, value] : answer.headers) {
    if (!contains(own_headers, name) && name != "content-type") {
      response.set_header(name, value);
    }
  }
  const auto pass_on = [this, passage, wants_body, &answer](httplib::DataSink& sink) {
    for (;; passage->goes_on = passage->exchange->advance()) {
      const std::string part = std::exchange(answer.body, "");
      passage->kept += wants_body ? part : "";
      if (!part.empty() && !sink.write(part.data(), part.size())) {
        return false;
      }
      // A broken response breaks the client's too, so that it is not taken for a whole one.
      if (!passage->goes_on || is_stopping_() || (part.empty() && !sink.is_writable())) {
        return !passage->goes_on && answer.fault.empty();
      }
    }
  };
  const auto finish = [passage, done = std::move(done), is_good = answer.status == 200](bool) {
    done(is_good ? passage->kept : "");
  };
  const std::string type = answer.headers["content-type"];
  if (const size_t length = std::strtoull(answer.headers["content-length"].c_str(), nullptr, 10);
      length > 0) {
    response.set_content_provider(
        length, type, [pass_on](size_t, size_t, httplib::DataSink& sink) { return pass_on(sink); },
        finish);
  } else if (passage->goes_on || !answer.body.empty()) {
    const auto in_chunks = [pass_on](size_t, httplib::DataSink& sink) {
      return pass_on(sink) && (sink.done(), true);
    };
    response.set_chunked_content_provider(type, in_chunks, finish);
  } else {
    finish(true);
  }
}

}  // namespace hame::proxy
