#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

bool is_text_block(Value block) {
  return block["type"].text().ends_with("text") && block["text"].is_string();
}

bool is_envelope(Value result) {
  constexpr std::array keys{"content",    "isError", "structuredContent", "structured_content",
                            "resultType", "_meta"};
  const auto is_block = [](Value block) {
    return is_text_block(block) || block["data"] || block["resource"] || block["uri"];
  };
  return (result["structuredContent"] ||
          (result["content"].size() > 0 && result["content"].is_array() &&
           std::ranges::all_of(result["content"].items(), is_block))) &&
         std::ranges::all_of(result.members(),
                             [&](Member member) { return contains(keys, member.key.text()); });
}

std::string opening(std::string_view id, std::string_view tool) {
  std::string json = R"({"tool":{"host_name":)";
  write_json_string(json, tool);
  json += '}';
  if (!id.empty()) {
    write_json_string(json.append(R"(,"host_call_id":)"), id);
  }
  return json;
}

}  // namespace

Value first_of(std::initializer_list<Value> values) {
  const auto* found =
      std::ranges::find_if(values, [](Value value) { return value && !value.is_null(); });
  return found == values.end() ? Value() : *found;
}

std::string text_of(Value content) {
  std::string text = content.is_string() ? content.str() : "";
  for (const Value block : content.is_array() ? content.items() : Value().items()) {
    if (const Value own = block.is_string() ? block : block["text"]; own.is_string()) {
      text.append(text.empty() ? "" : "\n").append(own.text());
    }
  }
  return text;
}

Value plain_result(Value result) {
  if (is_envelope(result.decoded())) {
    result = result.decoded();
    if (const Value structured =
            first_of({result["structuredContent"], result["structured_content"]})) {
      // That is how servers wrap a result which is no object.
      return structured.size() == 1 && structured["result"] ? structured["result"].decoded()
                                                            : structured;
    }
    result = result["content"];
  }
  if (!result.is_array() || result.size() == 0 ||
      !std::ranges::all_of(result.items(), is_text_block)) {
    return result.decoded();
  }
  const auto inside = [](Value block) { return block["text"].decoded(); };
  if (result.size() == 1) {
    return inside(result.at(0));
  }
  const Value each = result.values().array_of(result.items(), inside);
  return std::ranges::all_of(each.items(), &Value::is_container)
             ? each
             : result.values().string(text_of(result));
}

NewEvent call_event(std::string_view id, std::string_view tool, Value arguments, size_t turn) {
  std::string json = opening(id, tool);
  if (turn > 0) {
    json += fmt::format(R"(,"turn":{})", turn);
  }
  json += R"(,"arguments":)";
  arguments = arguments.decoded();
  if (arguments.is_object()) {
    write_json(json, arguments);
  } else if (!first_of({arguments}) || (arguments.is_string() && arguments.text().empty())) {
    json += "{}";
  } else {
    json += fmt::format(R"({{"input":{}}})", to_json(arguments));
  }
  return {event_kind::call_started, std::move(json += '}'), std::string(id)};
}

NewEvent result_event(std::string_view id, std::string_view tool, Value result, bool failed) {
  std::string json = opening(id, tool);
  write_json(json.append(failed ? R"(,"error":)" : R"(,"result":)"), plain_result(result));
  return {failed ? event_kind::call_failed : event_kind::call_completed, std::move(json += '}'),
          id.empty() ? "" : fmt::format("{}/result", id)};
}

NewEvent message_event(bool from_user, std::string_view text) {
  std::string json = R"({"text":)";
  write_json_string(json, text);
  return {from_user ? event_kind::user_message : event_kind::assistant_message,
          std::move(json += '}')};
}

NewEvent outcome_event(Value outcome) {
  return {outcome["reward"] ? event_kind::reward : event_kind::verdict, to_json(outcome)};
}

NewEvent canonical_event(Value event, bool with_sequence) {
  const Values make = event.values();
  const Value payload = first_of({event["payload"], make.object({})});
  if (event["kind"].text().empty() || event["episode_id"].text().empty() || !payload.is_object()) {
    throw Error("an event needs a `kind`, an `episode_id`, and an object as its `payload`");
  }
  std::vector<Values::Field> details{
      {"sequence", with_sequence ? first_of({event["sequence"]}) : Value()}};
  for (const char* field :
       {"timestamp", "actor", "source", "state_before_ref", "state_after_ref"}) {
    details.emplace_back(field, first_of({event[field]}));
  }
  return {event["kind"].str(), to_json(payload), first_of({event["event_id"]}).str(),
          first_of({event["parent_event_id"]}).str(), to_json(make.object(details))};
}

std::string EpisodeEvents::unique(std::string_view id) {
  const size_t use = ++uses_[std::string(id)];
  return use == 1 && !id.empty() ? std::string(id) : fmt::format("{}#{}", id, use);
}

void EpisodeEvents::say(bool from_user, std::string_view text, std::string_view id) {
  if (!trim(text).empty()) {
    events_.push_back(message_event(from_user, text));
    events_.back().id = unique(id.empty() ? "said" : id);
  }
}

void EpisodeEvents::start_turn(std::string_view reply) {
  turn_ += reply.empty() || reply != reply_ ? 1 : 0;
  reply_ = reply;
}

void EpisodeEvents::call(std::string_view id, std::string_view tool, Value arguments) {
  // An earlier call with this id was never answered, and must not get this one's result.
  if (!id.empty() && uses_.contains(std::string(id))) {
    std::erase_if(open_,
                  [&](const OpenCall& open) { return open.given_id == id && open.turn != turn_; });
  }
  open_.push_back({std::string(id), unique(id), std::string(tool), turn_});
  events_.push_back(call_event(open_.back().id, tool, arguments, turn_));
}

void EpisodeEvents::answer(std::string_view id, Value result, bool failed, std::string_view tool) {
  const auto open = std::ranges::find_if(open_, [&](const OpenCall& call) {
    return id.empty() ? call.turn == turn_ && (tool.empty() || call.tool == tool)
                      : call.given_id == id;
  });
  if (open == open_.end()) {
    events_.push_back(result_event(unique(fmt::format("{}?", id)), tool, result, failed));
    return;
  }
  events_.push_back(result_event(open->id, open->tool, result, failed));
  open_.erase(open);
}

bool EpisodeEvents::awaits(std::string_view id) const {
  return std::ranges::contains(open_, id, &OpenCall::given_id);
}

void EpisodeEvents::drop_from(size_t size) {
  for (; events_.size() > size; events_.pop_back()) {
    std::erase_if(open_, [&](const OpenCall& open) { return open.id == events_.back().id; });
  }
}

void EpisodeEvents::add(NewEvent event) {
  event.id = unique(event.kind);
  events_.push_back(std::move(event));
}

void EpisodeEvents::hand_over(const ImportTarget& target, std::string_view name,
                              std::string_view origin) const {
  if (!events_.empty()) {
    target.add(name, origin, events_);
  }
}

}  // namespace hame
