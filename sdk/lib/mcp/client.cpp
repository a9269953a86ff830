#include <algorithm>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/mcp/client.hpp>
#include <hame/mcp/protocol.hpp>
#include <hame/value/json.hpp>

namespace hame::mcp {
namespace {

// Long enough for `npx` to fetch a server.
constexpr double start_seconds = 120;
constexpr size_t most_pages = 1000;

}  // namespace

Client::Client(const Services& services, const ToolServer& server, Values values)
    : services_(services),
      name_(server.name),
      values_(values),
      transport_(connect(server, [this](std::string_view message) {
        const std::lock_guard lock(mutex_);
        messages_.emplace_back(message);
        arrived_.notify_one();
      })) {
  const Value self = values.object(
      {{"name", values.string("hame")}, {"version", values.string(HAME_PLUGIN_VERSION)}});
  // The handshake first: a new server refuses it cleanly, and an old one may not survive a probe.
  const Value greeted = ask("initialize",
                            {{"protocolVersion", values.string(handshake_revisions.front())},
                             {"capabilities", values.object({})},
                             {"clientInfo", self}},
                            start_seconds);
  if (greeted["result"]) {
    transport_->send(to_json(request(values, {}, "notifications/initialized", {})));
    return;
  }
  meta_ = values.object({{revision_key, values.string(stateless_revision)},
                         {"io.modelcontextprotocol/clientCapabilities", values.object({})},
                         {"io.modelcontextprotocol/clientInfo", self}});
  if (!ask("server/discover", {}, start_seconds)["result"]) {
    throw Error(fmt::format("cannot connect to the server `{}`: {}", name_,
                            greeted["error"]["message"].text()));
  }
}

std::vector<Value> Client::tools() {
  std::vector<Value> tools;
  std::vector<Value> cursors{{}};
  for (;;) {
    const Value page = ask("tools/list", {{"cursor", cursors.back()}}, start_seconds)["result"];
    std::ranges::copy(page["tools"].items(), std::back_inserter(tools));
    if (!page["nextCursor"].is_string() || std::ranges::contains(cursors, page["nextCursor"])) {
      return tools;
    }
    if (cursors.size() == most_pages) {
      throw Error(fmt::format("the server `{}` lists over 1,000 pages of tools", name_));
    }
    cursors.push_back(page["nextCursor"]);
  }
}

Value Client::call(std::string_view tool, Value arguments) {
  return ask("tools/call", {{"name", values_.string(tool)}, {"arguments", arguments}}, 0);
}

Value Client::ask(std::string_view method, std::vector<Values::Field> parameters, double seconds) {
  const Value id = values_.number(++last_id_);
  parameters.emplace_back("_meta", meta_);
  transport_->send(to_json(request(values_, id, method, values_.object(parameters))));
  for (;;) {
    const Value message = next_message(seconds);
    if (!message["method"] && message["id"] == id) {
      return message;
    }
    if (message["method"] && message["id"]) {
      transport_->send(to_json(
          message["method"].text() == "ping"
              ? reply(message["id"], values_.object({}))
              : refusal(values_, message["id"], Fault::method, "this client offers nothing")));
    }
  }
}

Value Client::next_message(double seconds) {
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  while (messages_.empty()) {
    services_.stop_if_cancelled();
    if (transport_->has_ended() || (seconds > 0 && watch.seconds() > seconds)) {
      throw Error(fmt::format("the server `{}` {}", name_,
                              transport_->has_ended() ? "has ended" : "does not answer"));
    }
    arrived_.wait_for(lock, std::chrono::milliseconds(20));
  }
  Value message;
  std::string fault;
  abi::guarded(abi::sink_into(fault), [&] { message = values_.parse(messages_.front()); });
  messages_.pop_front();
  // Any other line that does not parse is a server's chatter, but this may be the awaited answer.
  if (fault.starts_with("values are nested")) {
    throw Error(fmt::format("in a message of the server `{}`, {}", name_, fault));
  }
  return message;
}

}  // namespace hame::mcp
