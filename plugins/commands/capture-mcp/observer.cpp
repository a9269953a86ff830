#include "observer.hpp"

#include <algorithm>

#include <hame/logs/episode_events.hpp>
#include <hame/mcp/protocol.hpp>
#include <hame/mcp/toolset.hpp>
#include <hame/value/json.hpp>

namespace hame {

void McpObserver::from_client(std::string_view line) {
  const std::lock_guard lock(mutex_);
  table_.clear();
  mcp::for_each_message(table_.try_parse(line), [&](Value message) { note_request(message); });
}

void McpObserver::from_server(std::string_view line) {
  const std::lock_guard lock(mutex_);
  table_.clear();
  mcp::for_each_message(table_.try_parse(line), [&](Value message) { note_answer(message); });
}

void McpObserver::note_request(Value request) {
  const std::string_view method = request["method"].text();
  const Value parameters = request["params"];
  if (method == "tools/list") {
    open_[to_json(request["id"])] = {};
  } else if (method == "tools/call") {
    Asked asked{"", parameters["name"].str(), to_json(parameters["arguments"])};
    const auto earlier = std::ranges::find_if(interrupted_, [&](const Asked& each) {
      return each.tool == asked.tool && each.arguments == asked.arguments;
    });
    if (earlier != interrupted_.end() &&
        (parameters["inputResponses"] || parameters["requestState"])) {
      asked.call = earlier->call;
      interrupted_.erase(earlier);
    } else {
      asked.call = std::to_string(++calls_);
      recorder_.add(call_event(asked.call, asked.tool, parameters["arguments"]));
    }
    open_[to_json(request["id"])] = std::move(asked);
  }
}

void McpObserver::note_answer(Value answer) {
  // The server numbers its own requests, so their ids mean nothing here.
  const auto found = open_.extract(answer["method"] ? "" : to_json(answer["id"]));
  if (!found) {
    return;
  }
  const Asked& asked = found.mapped();
  const Value result = answer["result"];
  if (asked.call.empty()) {
    recorder_.add(mcp::toolset_event(table_, result["tools"]));
  } else if (result["resultType"].text() == "input_required") {
    interrupted_.push_back(asked);
  } else {
    recorder_.add(result_event(asked.call, asked.tool,
                               first_of({result, answer["error"]["message"]}),
                               !result || result["isError"].is_true()));
  }
}

}  // namespace hame
