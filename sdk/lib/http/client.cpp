#include <utility>

#include <curl/curl.h>
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/http/client.hpp>

namespace hame {
namespace {

constexpr size_t largest_body = size_t{256} << 20;

size_t receive_body(const char* data, size_t, size_t size, HttpResponse* response) {
  response->body.append(data, size);
  return response->body.size() > largest_body ? 0 : size;
}

size_t receive_header(const char* data, size_t, size_t size, HttpResponse* response) {
  const std::string_view line(data, size);
  if (line.starts_with("HTTP/")) {
    response->headers.clear();
    response->status =
        std::strtol(std::string(line.substr(line.find(' ') + 1, 3)).c_str(), nullptr, 10);
  }
  response->has_head = response->has_head || (trim(line).empty() && response->status >= 200);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    response->headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return size;
}

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

HeaderList header_list(const Headers& headers) {
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of("\r\n") != std::string::npos) {
      throw Error(fmt::format("the header {} has a line end in it; remove that", printable(name)));
    }
    curl_slist_append(list.get(), line.c_str());
  }
  return list;
}

}  // namespace

HttpClient::HttpClient()
    : connections_((curl_global_init(CURL_GLOBAL_DEFAULT), curl_multi_init()),
                   [](void* multi) { curl_multi_cleanup(multi); }) {}

HttpExchange::HttpExchange(HttpClient& client, const HttpRequest& request)
    : connections_(client.connections_.get()), headers_(header_list(request.headers)) {
  CURL* curl = transfer_ = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(curl, CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  if (!request.body.empty() || request.method == "POST") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * request.seconds));
  // A proxy would get what was meant for this machine.
  if (request.url.starts_with("http://127.0.0.1:") ||
      request.url.starts_with("http://localhost:")) {
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "127.0.0.1,localhost");
  }
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response);
  curl_multi_add_handle(connections_, curl);
}

HttpExchange::~HttpExchange() {
  curl_multi_remove_handle(connections_, transfer_);
  curl_easy_cleanup(transfer_);
}

bool HttpExchange::advance() {
  constexpr int moment_ms = 50;
  int running = 0;
  if (std::exchange(has_begun_, true)) {
    curl_multi_poll(connections_, nullptr, 0, moment_ms, nullptr);
  }
  curl_multi_perform(connections_, &running);

  if (running > 0) {
    return true;
  }
  curl_easy_getinfo(transfer_, CURLINFO_RETRY_AFTER, &response.retry_after);
  const CURLMsg* ending = curl_multi_info_read(connections_, &running);
  const CURLcode code = ending ? ending->data.result : CURLE_ABORTED_BY_CALLBACK;
  response.fault = code == CURLE_OK ? "" : curl_easy_strerror(code);
  if (response.body.size() > largest_body) {
    response.fault = "the reply is over 256 MiB";
    response.body.clear();
  }
  response.may_pass = code == CURLE_OPERATION_TIMEDOUT || code == CURLE_GOT_NOTHING ||
                      code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
                      code == CURLE_PARTIAL_FILE;
  return false;
}

HttpResponse HttpClient::send(const HttpRequest& request, const std::function<bool()>& should_stop,
                              const std::function<void(HttpResponse&)>& on_data) {
  HttpExchange exchange(*this, request);
  for (bool goes_on = true; goes_on;) {
    goes_on = exchange.advance();
    if (on_data && !exchange.response.body.empty()) {
      on_data(exchange.response);
    }
    if (goes_on && should_stop()) {
      exchange.response.fault = curl_easy_strerror(CURLE_ABORTED_BY_CALLBACK);
      break;
    }
  }
  return std::move(exchange.response);
}

}  // namespace hame
