#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/store/writer.hpp>
#include <hame/value/json.hpp>

namespace hame {

CaptureWriter::CaptureWriter(Store& store, const std::string& capture_id)
    : database_(store.database_),
      transaction_(database_),
      capture_(open_capture(store, capture_id)),
      spool_(capture_.spool),
      redactor_(make_redactor(store)) {}

Capture CaptureWriter::open_capture(Store& store, const std::string& id) {
  const ValueTable table;
  if (trim(id).empty() || printable(id) != id || !table.try_parse(to_json(table.string(id)))) {
    throw UsageError("a capture's id must be a line of UTF-8 text, such as `retail`");
  }
  store.database_.run("INSERT OR IGNORE INTO captures (id) VALUES (?)", id);
  return store.capture(id);
}

Redactor CaptureWriter::make_redactor(Store& store) {
  Query row = store.database_.query("SELECT key FROM redaction");
  row.next();
  return {RedactionRules::from_config(store.services_.config_json()), row.text(0)};
}

void CaptureWriter::add(std::string_view given_name, std::string_view given_origin,
                        std::span<const NewEvent> events) {
  const bool is_whole = given_origin.empty();
  Secrets own_secrets;
  const std::string name = clean(
      given_name, events, is_whole ? own_secrets : secrets_by_origin_[std::string(given_origin)]);
  const std::string origin =
      is_whole ? known_by_content(name, entries_) : hasher_.add(given_origin).finish();
  const auto known = episode_from(origin);
  if (known && is_whole) {
    counts_.repeated_events += entries_.size();
    return;
  }
  const std::string stored_name = known ? *known : add_episode(name, origin);
  for (const NewEvent& entry : entries_) {
    const auto is_new = [&] {
      return database_.run("INSERT OR IGNORE INTO event_ids VALUES (?, ?, ?)", capture_.number,
                           stored_name,
                           entry.id.empty() ? known_by_content(origin, {&entry, 1}) : entry.id);
    };
    if (!is_whole && !is_new()) {
      ++counts_.repeated_events;
    } else if (capture_.finished_at.empty()) {
      append(stored_name, entry);
    } else {
      throw Error(fmt::format("the capture '{}' is finished; import into a new one", capture_.id));
    }
  }
}

void CaptureWriter::amend(const std::string& episode, const NewEvent& event) {
  if (!database_
           .query("SELECT 1 FROM episodes WHERE capture = ? AND name = ?", capture_.number,
                  episode)
           .next()) {
    throw Error(fmt::format(
        "the capture '{0}' has no episode '{1}'; `hame capture inspect {0} --json` lists them",
        capture_.id, episode));
  }
  Secrets secrets;
  clean("", {&event, 1}, secrets);
  append(episode, entries_.front());
}

const WriteCounts& CaptureWriter::commit() {
  const SpoolEnd& end = spool_.sync();
  database_.run(
      "UPDATE captures SET episodes = episodes + ?, spool_bytes = ?, spool_events = ?, spool_hash "
      "= ? WHERE number = ?",
      counts_.episodes, end.bytes, end.events, end.hash, capture_.number);
  // From here the spool is left alone: a commit that reports failure may still have happened.
  spool_.keep();
  transaction_.commit();
  return counts_;
}

// Fills `entries_` and returns the episode's name, all redacted. Secrets are found in every event
// before any is replaced, since one may be spoken before it is used under a telling name.
std::string CaptureWriter::clean(std::string_view given_name, std::span<const NewEvent> events,
                                 Secrets& secrets) {
  scratch_.clear();
  entries_.clear();
  std::string name = to_json(scratch_.string(given_name));
  for (const NewEvent& event : events) {
    entries_.push_back({event.kind, respell(event.payload, event.kind), event.id, event.parent,
                        event.details.empty() ? "" : respell(event.details, event.kind)});
  }
  const auto for_each_json = [&](const auto& visit) {
    visit(name);
    for (NewEvent& entry : entries_) {
      visit(entry.payload);
      if (!entry.details.empty()) {
        visit(entry.details);
      }
    }
  };
  const size_t known_secrets = secrets.size();
  for_each_json([&](const std::string& json) {
    if (redactor_.may_hold_secret(json)) {
      redactor_.find(scratch_.parse(json), secrets);
    }
  });
  counts_.secrets += secrets.size() - known_secrets;
  if (!secrets.empty()) {
    for_each_json([&](std::string& json) {
      json = to_json(Redactor::redact(scratch_.parse(json), secrets));
    });
  }
  return scratch_.parse(name).str();
}

// An importer is anybody's code, so its JSON is checked. It is written anew if it has anything
// that would hide a secret from the redactor, break a line, or not be JSON to other readers.
std::string CaptureWriter::respell(std::string_view json, std::string_view kind) {
  constexpr size_t envelope_depth = 1;
  if (!trim(json).starts_with('{') || !scratch_.is_json(json, envelope_depth) || kind.empty()) {
    throw Error(
        fmt::format("an event of the kind '{}' needs a kind, and as its payload a JSON object "
                    "that is not nested too deeply",
                    printable(kind)));
  }
  constexpr std::array<std::string_view, 7> oddities{"\\u", "\\/", "\n",      "\r",
                                                     "\t",  "NaN", "Infinity"};
  const bool is_odd = std::ranges::any_of(oddities, [&](std::string_view oddity) {
    return json.find(oddity) != std::string_view::npos;
  });
  return is_odd ? to_json(scratch_.parse(json)) : std::string(json);
}

std::string CaptureWriter::known_by_content(std::string_view name,
                                            std::span<const NewEvent> entries) {
  hasher_.add(name);
  for (const NewEvent& entry : entries) {
    hasher_.add("\n").add(entry.kind).add(entry.payload).add(entry.details);
  }
  const std::string digest = hasher_.finish().substr(0, 32);
  return fmt::format("{}:{}", digest, ++occurrences_[digest]);
}

std::optional<std::string> CaptureWriter::episode_from(const std::string& origin) {
  Query row = database_.query("SELECT name FROM episodes WHERE capture = ? AND origin = ?",
                              capture_.number, origin);
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

std::string CaptureWriter::add_episode(const std::string& name, const std::string& origin) {
  ++counts_.episodes;
  const std::string wanted =
      name.empty() ? fmt::format("episode-{}", capture_.episodes + counts_.episodes) : name;
  std::string unique = wanted;
  while (!database_.run("INSERT OR IGNORE INTO episodes VALUES (?, ?, ?)", capture_.number, unique,
                        origin)) {
    unique = fmt::format("{}~{}", wanted, ++last_suffix_[wanted] + 1);
  }
  counts_.renamed_episodes += unique == wanted ? 0 : 1;
  return unique;
}

void CaptureWriter::append(std::string_view episode, const NewEvent& entry) {
  spool_.append(episode, entry);
  ++counts_.events;
}

}  // namespace hame
