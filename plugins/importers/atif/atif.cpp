// The Agent Trajectory Interchange Format: one document for each run of an agent.
#include <hame/logs/episode_events.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

void read_agent_step(Value step, EpisodeEvents& events) {
  events.say(false, text_of(step["message"]));
  events.start_turn();
  const Value calls = step["tool_calls"];
  for (const Value call : calls.items()) {
    if (!call["function_name"].is_string()) {
      throw Error("a tool call of step " + step["step_id"].str() + " needs a `function_name`");
    }
    events.call(first_of({call["tool_call_id"]}).text(), call["function_name"].text(),
                call["arguments"]);
  }
  const Value results = step["observation"]["results"];
  for (const Value result : results.items()) {
    const Value id = first_of({result["source_call_id"]});
    // With no id, a result is a call's only if each call has one.
    if (id || results.size() == calls.size()) {
      events.answer(id.text(), first_of({result["content"], result["subagent_trajectory_ref"]}),
                    false);
    } else if (result.is_object()) {
      events.add({event_kind::observation, to_json(result)});
    }
  }
}

void read_trajectory(Value trajectory, uint64_t line, const ImportTarget& target) {
  if (!trajectory["steps"].is_array()) {
    throw Error("a trajectory needs an array of `steps`");
  }
  EpisodeEvents events;
  for (const Value step : trajectory["steps"].items()) {
    const std::string_view source = step["source"].text();
    if (source == "user") {
      events.say(true, text_of(step["message"]));
    } else if (source != "agent" && source != "system") {
      target.unknown(line);
    } else if (source == "agent" && !step["is_copied_context"].is_true()) {
      read_agent_step(step, events);  // a copied step's calls are in the run that it continues
    }
  }
  // Its id is not its origin: runs that are continued or anonymised share one.
  events.hand_over(target,
                   first_of({trajectory["trajectory_id"], trajectory["session_id"]}).text(), "");
  for (const Value delegated : trajectory["subagent_trajectories"].items()) {
    read_trajectory(delegated, line, target);
  }
}

struct Atif {
  static bool recognises(std::string_view head) {
    const Outline first(head, 2, 1);
    return first.has("steps.step_id") && first.has("steps.source");
  }

  static void read(const Services& services, const std::string& path, const ImportTarget& target) {
    read_records(services, path, target,
                 {[&](Value record, uint64_t line) { read_trajectory(record, line, target); }});
  }
};

}  // namespace
}  // namespace hame

HAME_IMPORTER(hame::Atif, "atif", "Trajectories in the Agent Trajectory Interchange Format");
