#include "canonical.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <hame/logs/episode_events.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame::jsonl {

void CanonicalEvents::add(Value event, std::string_view line) {
  NewEvent read = canonical_event(event, true);
  check_hash(event, line);
  const std::string name = event["episode_id"].str();
  if (name == "_capture") {
    return;  // jdsl's own record that the capture started or finished
  }
  const std::string key = fmt::format("{}\n{}", event["capture_id"].text(), name);
  const auto [latest, is_new] = latest_.try_emplace(key, episodes_.size());
  const auto is_repeat = [&](const NewEvent& earlier) {
    return !read.id.empty() && earlier.id == read.id;
  };
  if (is_new) {
    episodes_.push_back({name, key});
  } else if (const Episode& earlier = episodes_[latest->second];
             read.kind == event_kind::episode_started && earlier.has_finished &&
             std::ranges::none_of(earlier.events, is_repeat)) {
    // Another episode under the same id.
    episodes_.push_back({name, earlier.origin + "\n"});
    latest->second = episodes_.size() - 1;
  }
  Episode& episode = episodes_[latest->second];
  episode.has_finished = episode.has_finished || read.kind == event_kind::episode_finished;
  episode.events.push_back(std::move(read));
}

// jdsl's hash is of the line as jdsl spelled it, so a line that is spelled otherwise has no check.
void CanonicalEvents::check_hash(Value event, std::string_view line) {
  const std::string_view hash = event["event_hash"].text();
  const std::string member = fmt::format(R"("event_hash":"{}",)", hash);
  const size_t at = line.find(member);
  if (hash.starts_with("sha256:") && at != std::string_view::npos &&
      "sha256:" + hasher_.add(line.substr(0, at)).add(line.substr(at + member.size())).finish() !=
          hash) {
    throw Error(
        fmt::format("event {} does not match its hash, so it was edited; restore it, or remove "
                    "its `event_hash` to import it as it is",
                    to_json(event["event_id"])));
  }
}

void CanonicalEvents::hand_over(const ImportTarget& target) const {
  for (const Episode& episode : episodes_) {
    target.add(episode.name, episode.origin, episode.events);
  }
}

}  // namespace hame::jsonl
