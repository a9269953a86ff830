#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/harness/codec.hpp>
#include <hame/host/codec.hpp>
#include <hame/session/guidance.hpp>
#include <hame/session/record.hpp>

namespace hame {

namespace {

constexpr int schema_version = 1;

Json run_entry(const RunRecord& run) {
  Json entry = run.outcome;
  entry.update(
      {{"started_at", run.started_at}, {"exit_code", run.exit_code}, {"seconds", run.seconds}});
  return entry;
}

Json pages_of(const SessionSpec& spec) {
  Json pages = Json::array();
  if (!spec.harness.guardrails.empty()) {
    pages.push_back("instructions/guardrails.md");
  }
  if (!spec.harness.modules.at(spec.module).page.empty()) {
    pages.push_back("instructions/" + spec.module + ".md");
  }
  return pages;
}

}  // namespace

SessionRecord SessionRecord::read(const fs::path& folder) {
  const fs::path path = folder / "session.json";
  if (!fs::exists(path)) {
    return {};
  }
  try {
    const Json json = Json::parse(read_file(path));
    SessionRecord record{json.at("id"), json.at("host"), json.at("module"), {}, json.at("model")};
    // The id names a folder.
    if (json.at("schema_version") == schema_version && !record.id.empty() &&
        record.id.find_first_not_of("0123456789abcdef-") == std::string::npos) {
      for (const Json& run : json.at("runs")) {
        record.runs.push_back({run.at("started_at"), run.at("exit_code").get<std::optional<int>>(),
                               run.at("seconds"), run.get<HostOutcome>()});
      }
      return record;
    }
  } catch (const Json::exception& error) {
    throw Error(
        fmt::format("{} is damaged ({}); start a new session", path.string(), error.what()));
  }
  throw Error(
      fmt::format("{} is not a session that this hame can read; start a new one", path.string()));
}

void SessionRecord::write(const Agent& agent, const SessionSpec& spec) const {
  const Module& staged = spec.harness.modules.at(spec.module);
  Json json{{"schema_version", schema_version},
            {"session", spec.name},
            {"id", id},
            {"module", module},
            {"host", host},
            {"model", agent.model},
            {"confined", agent.confined},
            {"directory", spec.directory},
            {"harness", spec.harness.root.empty() ? Json() : Json(spec.harness.identity)},
            {"pages", pages_of(spec)},
            {"skills", staged.skills},
            {"delegates", staged.delegates},
            {"servers", staged.servers},
            {"hooks", staged.hooks},
            {"unfired_events", unfired_events(agent, spec)},
            {"prepared", prepared_resources(spec)},
            {"runs", Json::array()}};
  std::ranges::transform(runs, std::back_inserter(json["runs"]), run_entry);
  // Whole after a kill, without a wait for the disk before every session.
  UntrustedFolder(spec.folder).write("session.json", indented(json), 0666);
}

std::string SessionRecord::host_session() const {
  std::string found;
  for (const RunRecord& run : runs) {
    found = run.outcome.session.empty() ? found : run.outcome.session;
  }
  return found;
}

Usage SessionRecord::usage() const {
  Usage total;
  for (const RunRecord& run : runs) {
    total.add(run.outcome.usage);
  }
  return total;
}

std::string random_uuid() {
  return fmt::format("{}-{}-4{:.3}-8{:.3}-{}", random_hex(4), random_hex(2), random_hex(2),
                     random_hex(2), random_hex(6));
}

std::string name_of(Cause cause) {
  return Json(cause);
}

}  // namespace hame
