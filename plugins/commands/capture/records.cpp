// The verbs that read or change what the store knows about a capture.
#include <hame/base/table.hpp>
#include <hame/store/writer.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

const char* status_of(const Capture& capture) {
  return capture.finished_at.empty() ? "open" : "finished";
}

void confirm(const std::string& id, const std::string& sentence, bool json) {
  if (json) {
    const ValueTable make;
    print_json(make.object({{"capture_id", make.string(id)}, {"ok", make.boolean(true)}}));
  } else {
    fmt::print("{}\n", sentence);
  }
}

}  // namespace

void list(const Services& services, bool json) {
  const std::vector<Capture> captures = Store(services).captures();
  if (json) {
    const ValueTable make;
    print_json(make.array_of(captures, [&](const Capture& capture) {
      return make.object(
          {{"capture_id", make.string(capture.id)},
           {"status", make.string(status_of(capture))},
           {"episodes", make.number(capture.episodes)},
           {"events", make.number(capture.spool.end.events)},
           {"created_at", make.string(capture.created_at)},
           {"finished_at",
            capture.finished_at.empty() ? make.null() : make.string(capture.finished_at)}});
    }));
  } else if (captures.empty()) {
    fmt::print("There are no captures yet. `hame capture import FILE --capture ID` makes one.\n");
  } else {
    TableRows rows{{"ID", "STATUS", "EPISODES", "EVENTS", "CREATED"}};
    for (const Capture& capture : captures) {
      rows.push_back({capture.id, status_of(capture), std::to_string(capture.episodes),
                      std::to_string(capture.spool.end.events), capture.created_at});
    }
    print_table(rows);
  }
}

void record_outcome(const Services& services, const std::string& id, const OutcomeOptions& options,
                    bool json) {
  const bool is_reward = options.verdict.empty();
  if (is_reward && !is_json_number(options.reward)) {
    throw UsageError("give --reward a number such as 1 or 0.5, or --verdict a word such as pass");
  }
  const ValueTable make;
  const std::string payload =
      to_json(is_reward ? make.object({{"reward", make.parse(options.reward)}})
                        : make.object({{"verdict", make.string(options.verdict)}}));
  Store store(services);
  CaptureWriter writer(store, store.capture(id).id);
  writer.amend(options.episode, {is_reward ? event_kind::reward : event_kind::verdict, payload});
  writer.commit();
  confirm(id, fmt::format("Recorded {} for {}.", payload, options.episode), json);
}

void finish(const Services& services, const std::string& id, bool json) {
  Store(services).finish(id);
  confirm(id, fmt::format("Finished {}.", id), json);
}

void verify(const Services& services, const std::string& id, bool json) {
  const ValueTable table;
  const size_t events = Store(services).read_events(id, table).size();
  confirm(id, fmt::format("{} is intact: {}.", id, counted(events, "event")), json);
}

}  // namespace hame::capture
