// Turns events into episodes: calls paired with their results, messages, and an outcome.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>
#include <fnmatch.h>

#include <hame/artifacts.hpp>
#include <hame/base/text.hpp>
#include <hame/trace/events.hpp>
#include <hame/trace/toolsets.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// In order of first appearance. An episode's events are in their source's order if it numbered
// them all apart; numbers that repeat come from a recorder that restarted, and are not trusted.
std::vector<std::vector<Event>> by_episode(std::span<const Event> events) {
  std::vector<std::vector<Event>> episodes;
  std::unordered_map<ValueId, size_t> index;
  // An episode's events mostly come together.
  for (auto run = events.begin(); run != events.end();) {
    const auto end = std::find_if(
        run, events.end(), [&](const Event& event) { return event.episode != run->episode; });
    const auto [entry, is_new] = index.try_emplace(run->episode, episodes.size());
    std::vector<Event>& own = is_new ? episodes.emplace_back() : episodes[entry->second];
    own.insert(own.end(), std::exchange(run, end), end);
  }
  for (std::vector<Event>& own : episodes) {
    if (!std::ranges::is_sorted(own, {}, &Event::sequence)) {
      std::vector<Event> sorted = own;
      std::ranges::stable_sort(sorted, {}, &Event::sequence);
      const auto are_twins = [](const Event& a, const Event& b) {
        return a.sequence == b.sequence && a.sequence != no_index;
      };
      if (std::ranges::adjacent_find(sorted, are_twins) == sorted.end()) {
        own = std::move(sorted);
      }
    }
  }
  return episodes;
}

Value name_of_tool(Value payload) {
  const Value tool = payload["tool"];
  return !tool["logical_id"].is_string() || tool["logical_id"].text().empty()
             ? (tool.is_object() ? tool["host_name"] : tool)
             : tool["logical_id"];
}

class Normalizer {
 public:
  explicit Normalizer(const PassContext& pass)
      : values_(pass.values()),
        settings_(pass.json(settings_artifact)),
        captured_(captured_tools(pass)) {}

  void add(std::span<const Event> events) {
    episode_ = {.name = events.front().episode,
                .first_call = size(calls),
                .first_message = size(messages)};
    user_turns_ = 0;
    open_.clear();
    turn_ = {};
    deciding_ = {};
    for (const Event& event : events) {
      add(event, values_[event.kind].text(), values_[event.payload]);
    }
    if (const Value request = values_[episode_.header]["inputs"]["request"]) {
      episode_.request = request.id();
    }
    episode_.outcome = outcome_of(values_[episode_.verdict]);
    episode_.end_call = size(calls);
    episode_.end_message = size(messages);
    episodes.push_back(episode_);
  }

  std::vector<Episode> episodes;
  std::vector<Call> calls;
  std::vector<Message> messages;
  std::vector<Companion> companions;

 private:
  struct OpenCall {
    uint32_t index;
    ValueId event;
    Value host_id;
  };

  template <class Row>
  static uint32_t size(const std::vector<Row>& rows) {
    return static_cast<uint32_t>(rows.size());
  }

  void add(const Event& event, std::string_view kind, Value payload) {
    if (kind == event_kind::call_started) {
      start_call(event, payload);
    } else if (kind == event_kind::call_completed || kind == event_kind::call_failed) {
      end_call(event, payload, kind == event_kind::call_failed);
    } else if (kind == event_kind::user_message || kind == event_kind::assistant_message) {
      add_message(payload["text"], kind == event_kind::user_message);
    } else if (kind == event_kind::episode_started && !episode_.header) {
      episode_.header = payload.id();
    } else if (kind == event_kind::reward || kind == event_kind::verdict) {
      episode_.verdict = payload.id();
    } else if (kind == event_kind::react_started) {
      deciding_ = payload["inputs"].is_object()
                      ? payload["inputs"]
                      : shown(payload["inputs"].items() | std::views::transform(&Value::text));
    } else if (kind == event_kind::node_entered) {
      // The label is "predict(a, b -> c)".
      const std::string_view label = payload["label"].text();
      deciding_ =
          payload["type"].text() == "predict"
              ? shown(split(label.substr(0, label.find("->")), "(, ") | std::views::drop(1))
              : Value();
    } else if (kind == event_kind::blackboard_write && deciding_ && payload["key"].is_string()) {
      calls.push_back({payload["key"].id(), deciding_.id(), payload["value"].id(), 0, 0,
                       Effect::decision, user_turns_});
      deciding_ = {};
    }
  }

  template <class Range>
  Value shown(Range&& variables) const {
    std::vector<Values::Field> fields;
    for (const std::string_view name : std::forward<Range>(variables)) {
      fields.emplace_back(name, values_.null());
    }
    return values_.object(fields);
  }

  void add_message(Value text, bool from_user) {
    if (from_user && user_turns_++ == 0) {
      episode_.request = text.id();
    }
    messages.push_back({text.id(), from_user ? 1U : 0U, size(calls)});
  }

  void start_call(const Event& event, Value payload) {
    const Value tool = name_of_tool(payload);
    const Value arguments = payload["arguments"].decoded();
    if (tool.is_string()) {
      if (const Value turn = payload["turn"];
          std::exchange(turn_, turn) == turn && turn.is_number()) {
        companions.push_back({size(calls)});
      }
      open_.push_back({size(calls), event.id, payload["host_call_id"]});
      calls.push_back({tool.id(), (arguments.is_object() ? arguments : values_.object({})).id(), 0,
                       0, payload["store"].is_string() ? payload["store"].id() : 0,
                       effect_of(tool), user_turns_});
    }
  }

  // A result belongs to the call that it names; failing that, to the latest open call of its tool.
  void end_call(const Event& event, Value payload, bool has_failed) {
    const auto latest = [&](const auto& is_it) {
      return std::find_if(open_.rbegin(), open_.rend(), is_it);
    };
    const Value host_id = payload["host_call_id"];
    auto open = latest([&](const OpenCall& call) {
      return event.parent ? call.event == event.parent
                          : host_id.is_string() && call.host_id == host_id;
    });
    if (open == open_.rend()) {
      open = latest([&](const OpenCall& call) {
        return calls[call.index].tool == name_of_tool(payload).id();
      });
    }
    open = open == open_.rend() && !host_id.is_string() ? open_.rbegin() : open;
    if (open != open_.rend()) {
      const Value outcome = payload[has_failed ? "error" : "result"];
      (has_failed ? calls[open->index].error : calls[open->index].result) =
          (outcome ? outcome : values_.null()).id();
      open_.erase(std::next(open).base());
    }
  }

  Effect effect_of(Value tool) {
    const auto [entry, is_new] = effects_.try_emplace(tool.id(), Effect::write);
    const auto matches = [&](Value glob) {
      return fnmatch(glob.str().c_str(), tool.str().c_str(), 0) == 0;
    };
    if (is_new && (std::ranges::any_of(settings_["read_only"].items(), matches) ||
                   (captured_.contains(tool.id()) && captured_.at(tool.id()).read_only))) {
      entry->second = Effect::read;
    }
    return entry->second;
  }

  Outcome outcome_of(Value payload) const {
    const auto judged = [](bool is_good) {
      return is_good ? Outcome::succeeded : Outcome::failed;
    };
    const auto is_given = [](Value value) { return value && !value.is_null(); };
    if (const Value reward = payload["reward"]; is_given(reward)) {
      const std::string_view number = reward.is_true() ? "1" : trim(reward.text());
      return judged(is_json_number(number) &&
                    Decimal(number) >= Decimal(settings_["min_reward"].text()));
    }
    if (const Value verdict =
            is_given(payload["verdict"]) ? payload["verdict"] : payload["success"];
        is_given(verdict)) {
      constexpr std::array<std::string_view, 5> passing{"pass", "passed", "success", "true", "ok"};
      return judged(std::ranges::contains(passing, lower(trim(verdict.text()))));
    }
    return settings_["assume_success"].is_true() ? Outcome::succeeded : Outcome::unknown;
  }

  Values values_;
  Value settings_;
  std::map<ValueId, CapturedTool> captured_;
  std::unordered_map<ValueId, Effect> effects_;
  Value turn_;  // of the latest call
  Episode episode_{};
  uint32_t user_turns_ = 0;
  std::vector<OpenCall> open_;
  Value deciding_;  // what a model that has yet to answer was shown
};

struct Normalize {
  static constexpr auto needs = names(Event::artifact, settings_artifact);
  static constexpr auto makes =
      names(Episode::artifact, Call::artifact, Message::artifact, Companion::artifact);

  static void run(const PassContext& pass) {
    Normalizer normalizer(pass);
    for (const std::vector<Event>& events : by_episode(pass.rows<Event>())) {
      normalizer.add(events);
    }
    pass.write(normalizer.episodes);
    pass.write(normalizer.calls);
    pass.write(normalizer.messages);
    pass.write(normalizer.companions);
  }

  static std::string dump(const PassContext& pass, std::string_view artifact) {
    constexpr std::array outcomes{"unknown", "failed", "succeeded"};
    constexpr std::array effects{"write", "read", "decision"};
    const Corpus corpus = Corpus::of(pass);
    const auto json = [&](ValueId id) { return to_json(corpus.values[id]); };
    std::string text;
    if (artifact == Companion::artifact) {
      for (const Companion& companion : pass.rows<Companion>()) {
        text += fmt::format("{} {}\n", companion.call, json(corpus.calls[companion.call].tool));
      }
      return text;
    }
    for (const Episode& episode : corpus.episodes) {
      if (artifact == Episode::artifact) {
        text += fmt::format("{} {} calls={}\n", json(episode.name),
                            outcomes.at(static_cast<size_t>(episode.outcome)),
                            corpus.calls_of(episode).size());
      } else if (artifact == Call::artifact) {
        for (const Call& call : corpus.calls_of(episode)) {
          const std::string answer = call.error    ? "error " + json(call.error)
                                     : call.result ? json(call.result)
                                                   : "unanswered";
          text += fmt::format("{} {} {} {} -> {}\n", json(episode.name),
                              effects.at(static_cast<size_t>(call.effect)), json(call.tool),
                              json(call.arguments), answer);
        }
      } else {
        for (const Message& message : corpus.messages_of(episode)) {
          text += fmt::format("{} {} {}\n", json(episode.name),
                              message.from_user ? "user" : "assistant", json(message.text));
        }
      }
    }
    return text;
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Normalize, "normalize", "Turn events into episodes of calls and messages");
