#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/store/cleaner.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame {

// Secrets are found in every event before any is replaced, since one may be spoken before it is
// used under a telling name.
void Cleaner::clean(EventBatch& batch, Fingerprints* prints) {
  scratch_.clear();
  std::string name_json = to_json(scratch_.string(batch.name));
  for (NewEvent& event : batch.events) {
    respell(event.payload, event.kind);
    if (!event.details.empty()) {
      respell(event.details, event.kind);
    }
  }
  const auto for_each_json = [&](const auto& visit) {
    visit(name_json, "");
    for (NewEvent& entry : batch.events) {
      visit(entry.payload, entry.kind);
      if (!entry.details.empty()) {
        visit(entry.details, "");
      }
    }
  };
  auto earlier = secrets_by_origin_.extract(batch.origin);
  Secrets secrets = earlier ? std::move(earlier.mapped()) : Secrets();
  const size_t known = secrets.size();
  for_each_json([&](const std::string& json, std::string_view kind) {
    if (redactor_.may_hold_secret(json)) {
      // In a tool's schema, `password` names a parameter, and what it holds is no password.
      redactor_.find(scratch_.parse(json), secrets, kind != event_kind::toolset);
    }
    if (prints && !prints->empty()) {
      prints->recall(scratch_.parse(json), redactor_, secrets);
    }
  });
  secrets_found_ += secrets.size() - known;
  if (!secrets.empty()) {
    for_each_json([&](std::string& json, std::string_view) {
      json = to_json(Redactor::redact(scratch_.parse(json), secrets));
    });
    if (prints) {
      prints->remember(secrets);
    } else if (!batch.origin.empty()) {
      secrets_by_origin_.emplace(batch.origin, std::move(secrets));
    }
  }
  batch.name = scratch_.parse(name_json).text();
}

// An importer is anybody's code, so its JSON is checked. It is written anew if it has anything
// that would hide a secret from the redactor, break a line, or not be JSON to other readers.
void Cleaner::respell(std::string& json, std::string_view kind) {
  constexpr size_t envelope_depth = 1;
  if (!trim(json).starts_with('{') || !scratch_.is_json(json, envelope_depth) || kind.empty()) {
    throw Error(
        fmt::format("an event of the kind '{}' needs a kind, and as its payload a JSON object "
                    "that is not nested too deeply",
                    printable(kind)));
  }
  constexpr std::array<std::string_view, 7> oddities{"\\u", "\\/", "\n",      "\r",
                                                     "\t",  "NaN", "Infinity"};
  const bool is_odd = std::ranges::any_of(
      oddities, [&](std::string_view oddity) { return json.contains(oddity); });
  if (is_odd) {
    json = to_json(scratch_.parse(json));
  }
}

}  // namespace hame
