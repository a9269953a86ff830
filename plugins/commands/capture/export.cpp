// Prints episodes in the generic form, which `import` reads back.
#include <algorithm>

#include <fmt/format.h>

#include <hame/artifacts.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

Value steps_of(const Episode& episode, const Corpus& corpus,
               std::span<const Companion> companions) {
  const auto is_companion = [&](uint32_t call) {
    return std::ranges::binary_search(companions, call, {}, &Companion::call);
  };
  size_t turn = 0;
  const Values make = corpus.values;
  std::vector<Value> steps;
  auto messages = corpus.messages_of(episode);
  for (uint32_t at = episode.first_call; at <= episode.end_call; ++at) {
    for (; !messages.empty() && messages.front().next_call == at; messages = messages.subspan(1)) {
      steps.push_back(
          make.object({{"role", make.string(messages.front().from_user ? "user" : "assistant")},
                       {"content", make[messages.front().text]}}));
    }
    if (at < episode.end_call && corpus.calls[at].effect != Effect::decision) {
      const Call& call = corpus.calls[at];
      turn += is_companion(at) ? 0 : 1;
      steps.push_back(make.object(
          {{"tool", make[call.tool]},
           {"args", make[call.arguments]},
           {"turn", is_companion(at) || is_companion(at + 1) ? make.number(turn) : Value()},
           {"result", make[call.result]},
           {"error", make[call.error]},
           {"unanswered", call.result || call.error ? Value() : make.boolean(true)}}));
    }
  }
  return make.array(steps);
}

}  // namespace

void export_episodes(const Services& services, const std::string& id) {
  const ValueTable make;
  auto made = run_passes(
      services, id, {.passes = {"normalize"}},
      {Episode::artifact, Call::artifact, Message::artifact, Companion::artifact}, make);
  const Corpus corpus{make, rows_of<Episode>(made[Episode::artifact]),
                      rows_of<Call>(made[Call::artifact]),
                      rows_of<Message>(made[Message::artifact])};
  for (const Episode& episode : corpus.episodes) {
    services.stop_if_cancelled();
    const Value header = make[episode.header];
    fmt::print(
        "{}\n",
        to_json(make.object(
            {{"episode_id", make[episode.name]},
             {"task", header["task"]},
             {"inputs", header["inputs"]},
             {"meta", header["meta"]},
             {"steps", steps_of(episode, corpus, rows_of<Companion>(made[Companion::artifact]))},
             {"outcome", make[episode.verdict]}})));
  }
}

}  // namespace hame::capture
