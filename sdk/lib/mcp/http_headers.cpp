#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/mcp/http_headers.hpp>
#include <hame/mcp/protocol.hpp>

namespace hame::mcp {
namespace {

constexpr const char* session_header = "mcp-session-id";
constexpr const char* revision_header = "mcp-protocol-version";

std::string encoded(std::string_view text) {
  const bool is_plain = !text.empty() && trim(text) == text && !text.starts_with("=?base64?") &&
                        std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return is_plain ? std::string(text) : "=?base64?" + base64(text) + "?=";
}

}  // namespace

MessageHeaders::MessageHeaders(Headers given) : always_(std::move(given)) {
  always_["accept"] = "application/json, text/event-stream";
  always_["content-type"] = "application/json";
}

void MessageHeaders::find_repeated(Value schema, std::vector<std::string> path,
                                   std::vector<Repeated>& found) {
  if (const Value name = schema["x-mcp-header"];
      name.is_string() &&
      replaced(slug(name.text()), "_", "-") == replaced(name.text(), "_", "-")) {
    found.push_back({path, "Mcp-Param-" + name.str()});
  }
  path.emplace_back();
  for (const auto [key, property] : schema["properties"].members()) {
    path.back() = key.text();
    find_repeated(property, path, found);
  }
}

void MessageHeaders::learn(const HttpResponse& response, Value message) {
  const Value result = message["result"];
  if (result["protocolVersion"].is_string() && result["capabilities"]) {
    always_[revision_header] = result["protocolVersion"].text();
    if (response.headers.contains(session_header)) {
      always_[session_header] = response.headers.at(session_header);
    }
  }
  for (const Value tool : result["tools"].items()) {
    find_repeated(tool["inputSchema"], {}, repeated_[tool["name"].str()] = {});
  }
}

Headers MessageHeaders::of(Value message) const {
  Headers headers = always_;
  const Value parameters = message["params"];
  const Value revision = parameters["_meta"][revision_key];
  if (!revision) {
    return headers;
  }
  headers[revision_header] = encoded(revision.text());
  headers["mcp-method"] = encoded(message["method"].text());
  for (const char* key : {"taskId", "uri", "name"}) {
    if (parameters[key].is_string()) {
      headers["mcp-name"] = encoded(parameters[key].text());
    }
  }
  if (const auto tool = repeated_.find(parameters["name"].text()); tool != repeated_.end()) {
    for (const Repeated& repeated : tool->second) {
      Value value = parameters["arguments"];
      for (const std::string& key : repeated.path) {
        value = value[key];
      }
      if (value && !value.is_null() && !value.is_container()) {
        headers[repeated.header] = encoded(value.text());
      }
    }
  }
  return headers;
}

bool MessageHeaders::has_session() const {
  return always_.contains(session_header);
}

}  // namespace hame::mcp
