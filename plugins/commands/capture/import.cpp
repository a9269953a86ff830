// Passes logs through an importer and into the store, in one transaction.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/store/writer.hpp>
#include <hame/value/json.hpp>

#include "handover.hpp"
#include "verbs.hpp"

namespace hame::capture {
namespace {

const hame_importer& importer_for(const Services& services, const std::string& path,
                                  const std::string& format) {
  constexpr size_t head_size = size_t{64} << 10;
  const auto find = [&](const std::string& name) -> const hame_importer& {
    return services.find<hame_importer>("importer", name, HAME_IMPORTER_INTERFACE);
  };
  if (!format.empty()) {
    return find(format);
  }
  std::vector<std::string> willing;
  // A pipe can be read only once.
  if (fs::is_regular_file(path)) {
    const std::string head = read_file(path, head_size);
    for (const PluginInfo& plugin : services.list("importer")) {
      if (find(plugin.name).recognises(abi::borrow(head)) != 0) {
        willing.push_back(plugin.name);
      }
    }
  }
  if (willing.size() > 1) {
    throw Error(
        fmt::format("{} could be {}; say which with --format", path, fmt::join(willing, " or ")));
  }
  // The generic importer can at least say which line is wrong.
  return find(willing.empty() ? "jsonl" : willing.front());
}

class Import {
 public:
  Import(const Services& services, CaptureWriter& writer, const ImportOptions& options)
      : services_(services), writer_(writer), handover_(writer), options_(options) {}

  void read(const std::string& path) {
    path_ = path;
    records_ = 0;
    writer_.start_source();
    const hame_import_target target{
        .self = this,
        .add =
            [](void* self, const hame_episode_events* episode) {
              return of(self).guarded([&] { of(self).add(*episode); });
            },
        .reject =
            [](void* self, uint64_t line, hame_text reason) {
              return of(self).guarded([&] { of(self).reject(line, abi::view(reason)); });
            },
        .unknown = [](void* self,
                      uint64_t line) { of(self).guarded([&] { of(self).note_unknown(line); }); },
    };
    const hame_importer& importer = importer_for(services_, path, options_.format);
    std::string error;
    const int code =
        importer.read(services_.table(), path.c_str(), &target, abi::sink_into(error));
    if (code != HAME_OK || !failure_.empty() || guarded([&] { handover_.finish(); }) != HAME_OK) {
      throw Error((failure_.empty() ? error : failure_) + "; nothing was imported");
    }
    if (records_ == 0) {
      throw Error(fmt::format(
          R"({} holds no episode; a line should look like {{"episode_id": "a", "steps": [...]}}; nothing was imported)",
          path));
    }
  }

  uint64_t skipped = 0;
  uint64_t unknown = 0;
  std::string first_unknown;

 private:
  static Import& of(void* self) { return *static_cast<Import*>(self); }

  template <class Work>
  int guarded(Work work) {
    return abi::guarded(abi::sink_into(failure_), work);
  }

  void add(const hame_episode_events& episode) {
    ++records_;
    handover_.add(episode);
  }

  void reject(uint64_t line, std::string_view reason) {
    constexpr uint64_t most_shown = 10;
    const std::string message = fmt::format("{}:{}: {}", path_, line, printable(reason));
    if (!options_.skip_bad) {
      throw Error(message + " (--skip-bad leaves such lines out)");
    }
    if (++skipped <= most_shown) {
      services_.log("skipped " + message);
    }
  }

  void note_unknown(uint64_t line) {
    if (unknown++ == 0) {
      first_unknown = fmt::format("{}:{}", path_, line);
    }
  }

  const Services& services_;
  CaptureWriter& writer_;
  Handover handover_;
  const ImportOptions& options_;
  std::string path_;
  std::string failure_;
  uint64_t records_ = 0;
};

}  // namespace

void import_logs(const Services& services, const std::string& id, const ImportOptions& options,
                 bool json) {
  Store store(services);
  CaptureWriter writer(store, id);
  Import reading(services, writer, options);
  for (const std::string& path : options.files) {
    reading.read(path);
  }
  const WriteCounts counts = writer.commit();
  if (json) {
    const ValueTable make;
    print_json(make.object({{"capture_id", make.string(id)},
                            {"episodes", make.number(counts.episodes)},
                            {"events", make.number(counts.events)},
                            {"repeated_events", make.number(counts.repeated_events)},
                            {"renamed_episodes", make.number(counts.renamed_episodes)},
                            {"secrets", make.number(counts.secrets)},
                            {"skipped", make.number(reading.skipped)},
                            {"unknown", make.number(reading.unknown)}}));
    return;
  }
  fmt::print("Imported {} ({}) into {}.\n", counted(counts.episodes, "episode"),
             counted(counts.events, "event"), id);
  const auto note = [](uint64_t count, const char* before, const char* noun,
                       const std::string& after) {
    if (count > 0) {
      fmt::print("{} {}{}.\n", before, counted(count, noun), after);
    }
  };
  note(counts.repeated_events, "Left out", "event", " that the capture already had");
  note(counts.renamed_episodes, "Renamed", "episode",
       " whose id was taken, as ID~2, ID~3 and so on");
  note(counts.secrets, "Replaced", "secret", " with placeholders");
  note(reading.skipped, "Skipped", "bad line", "");
  note(reading.unknown, "Left out", "record",
       " of an unknown type, the first at " + reading.first_unknown);
}

}  // namespace hame::capture
