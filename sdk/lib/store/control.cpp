#include <hame/logs/episode_events.hpp>
#include <hame/store/control.hpp>
#include <hame/store/writer.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// jdsl's scale of how much a capture shows.
const char* fidelity_of(const std::set<std::string_view>& kinds) {
  const auto has = [&](std::string_view start) {
    const auto next = kinds.lower_bound(start);
    return next != kinds.end() && next->starts_with(start);
  };
  if (has("state.")) {
    return has(event_kind::toolset) || has("model.requested") ? "F4" : "F3";
  }
  return has("tool.call.")                                                     ? "F2"
         : has(event_kind::user_message) || has(event_kind::assistant_message) ? "F1"
                                                                               : "F0";
}

}  // namespace

const char* status_of(const Capture& capture) {
  return capture.finished_at.empty() ? "open" : "finished";
}

Value describe_capture(Values make, const Capture& capture) {
  return make.object(
      {{"capture_id", make.string(capture.id)},
       {"status", make.string(status_of(capture))},
       {"episodes", make.number(capture.episodes)},
       {"events", make.number(capture.spool.end.events)},
       {"created_at", make.string(capture.created_at)},
       {"finished_at",
        capture.finished_at.empty() ? make.null() : make.string(capture.finished_at)},
       {"host", make.string(capture.labels.host)},
       {"adapter", make.string(capture.labels.adapter)},
       {"note", make.string(capture.labels.note)}});
}

Value start_capture(Store& store, Value request) {
  const Values make = request.values();
  const auto text = [&](const char* key, const char* otherwise) {
    return first_of({request[key], make.string(otherwise)}).str();
  };
  const std::string id =
      store.start(text("capture_id", ""),
                  {text("host", "jdsl"), text("adapter", "runtime"), text("note", "")});
  return make.object(
      {{"capture_id", make.string(id)}, {"capture_token", make.string(store.issue_token(id))}});
}

Value summarise(Store& store, Values make, const std::string& id) {
  const ValueTable read;
  const std::vector<Event> events = store.read_events(id, read);
  std::set<std::string_view> kinds;
  std::set<ValueId> episodes;
  std::map<std::string_view, Value> outcomes;
  for (const Event& event : events) {
    const std::string_view kind = *kinds.insert(read[event.kind].text()).first;
    episodes.insert(event.episode);
    if (kind == event_kind::reward || kind == event_kind::verdict) {
      outcomes[read[event.episode].text()] = make.parse(to_json(read[event.payload]));
    }
  }
  return make.object(
      {{"capture_id", make.string(id)},
       {"events", make.number(events.size())},
       {"episodes", make.number(episodes.size())},
       {"fidelity", make.string(fidelity_of(kinds))},
       {"outcomes", make.object(std::vector<Values::Field>(outcomes.begin(), outcomes.end()))}});
}

void label_episodes(Store& store, const std::string& id, const Labels& labels) {
  CaptureWriter writer(store, store.capture(id).id);
  for (const auto& [episode, given] : labels) {
    const Value reward = first_of({given["reward"]});
    const Value verdict = first_of({given["verdict"]});
    if (reward ? !reward.is_number() : !verdict.is_string() || verdict.text().empty()) {
      throw UsageError(
          "give a reward, a number such as 1 or 0.5, or a verdict, a word such as pass");
    }
    writer.amend(episode,
                 outcome_event(given.values().object({{"reward", reward}, {"verdict", verdict}})));
  }
  writer.commit();
}

}  // namespace hame
