// The verbs that start, list, finish and delete captures.
#include <hame/base/table.hpp>
#include <hame/store/control.hpp>
#include <hame/value/json.hpp>

#include "installed_hooks.hpp"
#include "verbs.hpp"

namespace hame::capture {
namespace {

void report_deleted(const std::vector<std::string>& ids, const Swept& swept, bool json) {
  if (const ValueTable make; json) {
    print_json(make.object({{"removed", make.strings(ids)},
                            {"files", make.number(swept.files)},
                            {"bytes", make.number(swept.bytes)}}));
  } else {
    fmt::print("Deleted {}{}{}, and {} ({:.1f} MB).\n", counted(ids.size(), "capture"),
               ids.empty() ? "" : ": ", fmt::join(ids, ", "), counted(swept.files, "file"),
               static_cast<double>(swept.bytes) / 1e6);
  }
}

void delete_captures(const Services& services, Store& store, const std::vector<std::string>& ids,
                     bool json) {
  const Swept swept = store.remove(ids);
  for (const std::string& id : ids) {
    uninstall_hooks(services, store, id);
  }
  report_deleted(ids, swept, json);
}

}  // namespace

void confirm(const std::string& id, const std::string& sentence, bool json,
             const std::map<std::string, size_t>& counts) {
  if (!json) {
    fmt::print("{}\n", sentence);
    return;
  }
  const ValueTable make;
  std::vector<Values::Field> fields{{"capture_id", make.string(id)}, {"ok", make.boolean(true)}};
  for (const auto& [name, count] : counts) {
    fields.emplace_back(name, make.number(count));
  }
  print_json(make.object(fields));
}

void start(const Services& services, const StartOptions& options, bool json) {
  std::optional<HookInstallation> hooks;
  if (options.install) {
    hooks.emplace(services, options.labels.host, fs::canonical(options.project));
  }
  const ValueTable make;
  Store store(services);
  const CaptureLabels& labels = options.labels;
  const Value started = start_capture(store, make.object({{"capture_id", make.string(options.id)},
                                                          {"host", make.string(labels.host)},
                                                          {"adapter", make.string(labels.adapter)},
                                                          {"note", make.string(labels.note)}}));
  const std::string id = started["capture_id"].str();
  if (hooks) {
    hooks->install(store, id);
    services.log(fmt::format("Added hooks to {}; `hame capture finish {}` removes them.{}{}",
                             hooks->file().string(), shell_quoted(id),
                             hooks->note().empty() ? "" : "\n", hooks->note()));
  }
  if (json) {
    print_json(started);
  } else {
    fmt::print("capture_id={}\ncapture_token={}\n", id, started["capture_token"].text());
  }
}

void list(const Services& services, bool json) {
  const std::vector<Capture> captures = Store(services).captures();
  if (json) {
    const ValueTable make;
    print_json(make.array_of(
        captures, [&](const Capture& capture) { return describe_capture(make, capture); }));
  } else if (captures.empty()) {
    fmt::print(
        "There are no captures yet. `hame capture start` and `hame capture import` make one.\n");
  } else {
    TableRows rows{{"ID", "STATUS", "EPISODES", "EVENTS", "CREATED", "HOST", "NOTE"}};
    for (const Capture& capture : captures) {
      rows.push_back({capture.id, status_of(capture), std::to_string(capture.episodes),
                      std::to_string(capture.spool.end.events), capture.created_at,
                      capture.labels.host, capture.labels.note});
    }
    print_table(rows);
  }
}

void finish(const Services& services, const std::string& id, bool json) {
  Store store(services);
  store.finish(id);
  for (const std::string& file : uninstall_hooks(services, store, id)) {
    services.log("Removed the hooks from " + file);
  }
  confirm(id,
          fmt::format("Finished {}, with {}.", id, counted(store.capture(id).episodes, "episode")),
          json);
}

void verify(const Services& services, const std::string& id, bool json) {
  const ValueTable table;
  const size_t events = Store(services).read_events(id, table).size();
  confirm(id, fmt::format("{} is intact: {}.", id, counted(events, "event")), json,
          {{"events", events}});
}

void remove(const Services& services, const std::vector<std::string>& ids, bool json) {
  Store store(services);
  delete_captures(services, store, ids, json);
}

void collect_garbage(const Services& services, const std::optional<double>& older_than_days,
                     bool json) {
  Store store(services);
  std::vector<std::string> old;
  for (const Capture& capture : store.captures()) {
    using Days = std::chrono::duration<double, std::chrono::days::period>;
    const auto age = [&] {
      return Days(fs::file_time_type::clock::now() - fs::last_write_time(capture.spool.file))
          .count();
    };
    if (older_than_days && fs::exists(capture.spool.file) && age() > *older_than_days) {
      old.push_back(capture.id);
    }
  }
  delete_captures(services, store, old, json);
}

}  // namespace hame::capture
