// Reads JSON Lines in the generic form or as canonical events; each line says which it is.
#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/logs/outline.hpp>
#include <hame/value/table.hpp>

#include "canonical.hpp"
#include "episode.hpp"

namespace hame::jsonl {
namespace {

Value parse_record(std::string_view line, Values values) {
  if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
    throw Error("the file is UTF-16; save it as UTF-8");
  }
  if (line.starts_with('[')) {
    throw Error("each line must be a JSON object; `jq -c '.[]'` turns an array into lines");
  }
  Value record;
  try {
    record = values.parse(line);
  } catch (const Error& error) {
    if (line.contains("}\r{")) {
      throw Error("the lines end in a lone CR; save the file with LF or CRLF line ends");
    }
    throw Error(
        fmt::format("not JSON: {}; each line must be one whole JSON object", error.what()));
  }
  if (!record.is_object()) {
    throw Error("each line must be a JSON object");
  }
  return record;
}

struct Jsonl {
  static bool recognises(std::string_view head) {
    const Outline first(head, 2, 1);
    return (first.has("steps") && !(first.has("steps.step_id") && first.has("steps.source"))) ||
           (first.has("episode_id") && first.has("kind"));
  }

  static void read(const Services& services, const std::string& path, const ImportTarget& target) {
    LineReader lines(path);
    ValueTable table;
    CanonicalEvents canonical;
    while (const auto raw = lines.next()) {
      services.progress("importing", lines.bytes_read() - 1, lines.size());
      // Files that were joined may have a BOM on any line.
      const std::string_view line = trim(without_bom(*raw));
      if (line.empty()) {
        continue;
      }
      table.clear();
      ParsedEpisode episode;
      try {
        const Value record = parse_record(line, table);
        if (record["kind"] && !record["steps"]) {
          canonical.add(record, line);
        } else {
          episode = parse_episode(record);
          if (!record["steps"] && !record["outcome"]) {
            episode = {.unknown_steps = 1};
          }
        }
      } catch (const Error& error) {
        target.reject(lines.number(), error.what());
      }
      for (size_t i = 0; i < episode.unknown_steps; ++i) {
        target.unknown(lines.number());
      }
      if (!episode.events.empty()) {
        target.add(episode.name, "", episode.events);
      }
    }
    canonical.hand_over(target);
    services.progress("importing", 1, 1);
  }
};

}  // namespace
}  // namespace hame::jsonl

HAME_IMPORTER(hame::jsonl::Jsonl, "jsonl", "Generic episodes and canonical events, as JSON Lines");
