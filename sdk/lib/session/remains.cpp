#include <fmt/format.h>

#include <hame/base/tree.hpp>
#include <hame/document/element.hpp>
#include <hame/host/stream.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/session/quarters.hpp>
#include <hame/session/remains.hpp>
#include <hame/session/stream_log.hpp>
#include <hame/trace/events.hpp>

namespace hame {
namespace {

// The plain files at or under `path` that are reached by no link.
std::vector<fs::path> files_at(const fs::path& path) {
  std::error_code absent;
  if (fs::canonical(path, absent) != path) {
    return {};
  }
  std::vector<fs::path> files;
  if (fs::is_regular_file(path)) {
    files.push_back(path);
  }
  for (const auto& entry : fs::recursive_directory_iterator(
           path, fs::directory_options::skip_permission_denied, absent)) {
    if (fs::is_regular_file(entry.symlink_status())) {
      files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<EventBatch> read_history(const Services& services, const hame_importer& importer,
                                     const fs::path& path) {
  constexpr size_t head_bytes = size_t{256} << 10;
  std::vector<EventBatch> batches;
  const hame_import_target target{
      &batches,
      [](void* self, const hame_episode_events* episode) -> int {
        static_cast<std::vector<EventBatch>*>(self)->push_back(EventBatch::copy_of(*episode));
        return HAME_OK;
      },
      // A host that was killed leaves half a record.
      [](void*, uint64_t, hame_text) -> int { return HAME_OK; }, [](void*, uint64_t) {},
      [](void*, uint64_t) -> const char* { return nullptr; }};
  hame_services quiet = *services.table();
  quiet.progress = [](void*, hame_text, uint64_t, uint64_t) {};
  for (const fs::path& file : files_at(path)) {
    if (importer.recognises(abi::borrow(read_file(file, head_bytes))) != 0) {
      abi::checked(
          [&](hame_sink error) { return importer.read(&quiet, file.c_str(), &target, error); });
    }
  }
  return batches;
}

}  // namespace

Usage unrecorded_usage(const Services& services, const Agent& agent, const fs::path& folder) {
  const SessionRecord record = SessionRecord::read(folder);
  if (record.runs.empty() || record.runs.back().exit_code || record.host != agent.host.name) {
    return {};
  }
  const HostRun all_runs{folder / "stream.jsonl", Quarters::home_of(services, record.id)};
  return since(agent.host.adapter.read_run(all_runs).usage, record.usage());
}

std::vector<EventBatch> session_episodes(const Services& services, const Agent& agent,
                                         const fs::path& folder, const Variables& secrets) {
  const SessionRecord record = SessionRecord::read(folder);
  if (record.runs.empty() || !fs::exists(Quarters::home_of(services, record.id))) {
    return {};
  }
  std::vector<EventBatch> episodes(1);
  const KnownHost& host = agent.host;
  const bool has_transcript = host.facts.resumes && !host.facts.history.empty();
  if (!has_transcript) {
    episodes[0].events.push_back(message_event(true, as_utf8(read_file(folder / "prompt.md"))));
  }
  const fs::path history = Quarters::home_of(services, record.id) / host.facts.history;
  auto batches = host.facts.history.empty() ? std::vector<EventBatch>()
                                            : read_history(services, *host.importer, history);
  if (batches.empty() && !record.runs.back().outcome.failure && !host.facts.history.empty() &&
      !files_at(history).empty()) {
    services.log(
        fmt::format("warning: no importer reads {}'s transcript in {}, so the capture has none of "
                    "the calls of {}",
                    host.name, host.facts.history, folder.string()));
  }
  for (size_t number = 0; EventBatch& batch : batches) {
    const bool is_own =
        !has_transcript || batch.name == record.host_session() || record.host_session().empty();
    auto& events = (is_own ? episodes[0] : episodes.emplace_back(batch.name)).events;
    const std::string prefix = batch.origin.empty() ? fmt::format("{}/", ++number) : "";
    for (NewEvent& event : batch.events) {
      // An outcome is not the agent's to give.
      if (event.kind != event_kind::reward && event.kind != event_kind::verdict) {
        events.push_back({event.kind, without_secrets(std::move(event.payload), secrets),
                          event.id.empty() ? "" : prefix + event.id,
                          event.parent.empty() ? "" : prefix + event.parent, event.details});
      }
    }
  }
  if (const std::string& answer = record.runs.back().outcome.answer;
      !has_transcript && !answer.empty()) {
    episodes[0].events.push_back(message_event(false, answer));
  }
  return episodes;
}

void discard_home(const Services& services, const fs::path& folder) {
  if (const SessionRecord record = SessionRecord::read(folder); !record.runs.empty()) {
    Quarters::discard(services, record.id);
  }
}

}  // namespace hame
