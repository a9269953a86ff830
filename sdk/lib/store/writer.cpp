

#include <fmt/format.h>

#include <hame/store/writer.hpp>

namespace hame {

CaptureWriter::CaptureWriter(Store& store, const std::string& capture_id)
    : database_(store.database_),
      transaction_(database_),
      capture_(store.find_or_make(capture_id)),
      spool_(capture_.spool),
      cleaner_(store.cleaner()) {}

void CaptureWriter::add(EventBatch episode) {
  cleaner_.clean(episode);
  add_clean(episode);
}

void CaptureWriter::add_clean(const EventBatch& episode) {
  const bool is_whole = episode.origin.empty();
  const std::string origin = is_whole ? known_by_content(episode.name, episode.events)
                                      : hasher_.add(episode.origin).finish();
  const auto known = episode_from(origin);
  if (known && is_whole) {
    counts_.repeated_events += episode.events.size();
    return;
  }
  const std::string stored_name = known ? *known : add_episode(episode.name, origin);
  for (const NewEvent& entry : episode.events) {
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

void CaptureWriter::amend(const std::string& episode, NewEvent event) {
  if (!database_
           .query("SELECT 1 FROM episodes WHERE capture = ? AND name = ?", capture_.number,
                  episode)
           .next()) {
    throw Error(fmt::format(
        "the capture '{0}' has no episode '{1}'; `hame capture inspect {0} --json` lists them",
        capture_.id, episode));
  }
  EventBatch batch{.events = {std::move(event)}};
  cleaner_.clean(batch);
  append(episode, batch.events.front());
}

const WriteCounts& CaptureWriter::commit() {
  counts_.secrets = cleaner_.secrets_found();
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
