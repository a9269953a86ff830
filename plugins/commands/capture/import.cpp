// Passes logs through an importer and into the store, in one transaction.
#include <deque>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/store/handover.hpp>
#include <hame/value/json.hpp>

#include "formats.hpp"
#include "verbs.hpp"

namespace hame::capture {
namespace {

class Import {
 public:
  Import(const Services& services, CaptureWriter& writer, const ImportOptions& options)
      : services_(services),
        handover_(writer),
        options_(options),
        formats_(services, options.format) {}

  void read() {
    try {
      for (const std::string& path : options_.files) {
        fs::is_directory(path) ? add_folder(path) : add_file(path, path, &formats_.for_file(path));
      }
      for (const Source& source : sources_) {
        if (std::deque<const Source*>& unread = unread_[source.importer];
            !unread.empty() && unread.front() == &source) {
          read_file(unread);
        }
      }
      std::ranges::for_each(options_.files,
                            [&](const std::string& path) { expect_episode(path); });
      handover_.finish();
    } catch (const Error& error) {
      throw Error(fmt::format(
          "{}; nothing was imported",
          *error.what() != 0 ? error.what() : "the importer failed, and gave no message"));
    }
  }

  uint64_t skipped = 0;
  uint64_t unknown = 0;
  std::string first_unknown;
  uint64_t other_files = 0;
  std::string first_other_file;

 private:
  struct Source {
    std::string path;
    std::string named;  // the user's argument that led to it
    const hame_importer* importer;
  };

  // A host's folder also holds its settings and caches.
  void add_folder(const std::string& folder) {
    constexpr size_t most_files = 250'000;
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) {
        files.insert(entry);
      }
      if (files.size() > most_files) {
        throw Error(folder + " has over 250,000 files; name the folders in it that hold logs");
      }
    }
    for (const fs::path& file : files) {
      add_file(file, folder, formats_.recognise(file));
    }
  }

  void add_file(const std::string& path, const std::string& named, const hame_importer* importer) {
    if (importer) {
      bytes_ += fs::is_regular_file(path) ? fs::file_size(path) : 0;
      if (bytes_ > largest_capture) {
        throw Error(fmt::format("with {}, the logs are over 64 GiB; import a part of them", path));
      }
      unread_[importer].push_back(&sources_.emplace_back(Source{path, named, importer}));
    } else {
      pass_over(path);
    }
  }

  void pass_over(const std::string& path) {
    if (other_files++ == 0) {
      first_other_file = path;
    }
  }

  void expect_episode(const std::string& path) const {
    if (fruitful_.contains(path)) {
      return;
    }
    const bool is_pipe = !fs::is_directory(path) && !fs::is_regular_file(path);
    throw Error(fmt::format(
        "{} holds no episode in a format that Hame knows ({}){}{}", path, formats_.names(),
        unknown > 0 ? "; a record of an unknown type is at " + first_unknown : "",
        is_pipe && options_.format.empty() ? "; a pipe's format must be given with --format"
                                           : ""));
  }

  const char* next_file(uint64_t last_line) {
    std::deque<const Source*>& unread = unread_[reading_.front().second->importer];
    if (unread.empty()) {
      return nullptr;
    }
    reading_.emplace_back(last_line, unread.front());
    unread.pop_front();
    return reading_.back().second->path.c_str();
  }

  std::string place_of(uint64_t line) const {
    const auto after = std::ranges::lower_bound(reading_.begin() + 1, reading_.end(), line, {},
                                                &decltype(reading_)::value_type::first);
    return fmt::format("{}:{}", after[-1].second->path, line - after[-1].first);
  }

  void read_file(std::deque<const Source*>& unread) {
    const Source& first = *unread.front();
    unread.pop_front();
    reading_ = {{0, &first}};
    const uint64_t before = records_;
    handover_.start_source();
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
        .next_file = [](void* self, uint64_t last_line) { return of(self).next_file(last_line); },
    };
    std::string error;
    const int code = first.importer->read(services_.table(), first.path.c_str(), &target,
                                          abi::sink_into(error));
    if (code != HAME_OK || !failure_.empty()) {
      throw Error(failure_.empty() ? error : failure_);
    }
    for (const auto& [last_line, source] : reading_) {
      if (records_ == before) {
        pass_over(source->path);
      } else {
        fruitful_.insert(source->named);
      }
    }
  }

  static Import& of(void* self) { return *static_cast<Import*>(self); }

  template <class Work>
  int guarded(Work work) {
    return abi::guarded(abi::sink_into(failure_), work);
  }

  void add(const hame_episode_events& episode) {
    ++records_;
    // A delegate's transcript comes with its session's, and again as a file of the folder.
    const std::string_view last_id =
        episode.count > 0 ? abi::view(episode.events[episode.count - 1].id) : "";
    if (episode.origin.size == 0 || last_id.empty() ||
        added_.insert(fmt::format("{}\n{}\n{}", abi::view(episode.origin), episode.count, last_id))
            .second) {
      handover_.add(episode);
    }
  }

  void reject(uint64_t line, std::string_view reason) {
    constexpr uint64_t most_shown = 10;
    const std::string message = fmt::format("{}: {}", place_of(line), printable(reason));
    if (!options_.skip_bad) {
      throw Error(message + " (--skip-bad leaves such lines out)");
    }
    if (++skipped <= most_shown) {
      services_.log("skipped " + message);
    }
  }

  void note_unknown(uint64_t line) {
    if (unknown++ == 0) {
      first_unknown = place_of(line);
    }
  }

  const Services& services_;
  Handover handover_;
  const ImportOptions& options_;
  Formats formats_;
  std::set<std::string> added_;
  std::deque<Source> sources_;
  std::map<const hame_importer*, std::deque<const Source*>> unread_;
  std::vector<std::pair<uint64_t, const Source*>> reading_;  // each after so many lines
  std::set<std::string> fruitful_;
  std::string failure_;
  uint64_t records_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

void import_logs(const Services& services, const std::string& id, const ImportOptions& options,
                 bool json) {
  Store store(services);
  CaptureWriter writer(store, id);
  Import reading(services, writer, options);
  reading.read();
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
                            {"unknown", make.number(reading.unknown)},
                            {"other_files", make.number(reading.other_files)}}));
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
  note(reading.other_files, "Passed over", "file",
       " with no episode, the first " + printable(reading.first_other_file));
}

}  // namespace hame::capture
