// An importer for a log with a line for each call, whose fields are parted by tabs:
//
//   CALL  episode  tool  {"arguments": "as JSON"}  the result
#include <hame/base/digest.hpp>
#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/importer.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace {

struct CallLines {
  static bool recognises(std::string_view head) {
    return hame::without_bom(head).starts_with("CALL\t");
  }

  static void read(const hame::Services&, const std::string& path,
                   const hame::ImportTarget& target) {
    hame::LineReader lines(path);
    while (const auto line = lines.next()) {
      const hame::ValueTable make;
      const auto fields = hame::split(hame::trim(*line), "\t");
      if (fields.empty()) {
        continue;
      }
      if (fields.size() != 5 || !make.try_parse(fields[3]).is_object()) {
        target.reject(lines.number(),
                      "write CALL, the episode, the tool, a JSON object and the result");
        continue;
      }
      const hame::Value tool = make.object({{"host_name", make.string(fields[2])}});
      const hame::Value call = make.object({{"tool", tool}, {"arguments", make.parse(fields[3])}});
      const hame::Value result = make.object({{"tool", tool}, {"result", make.string(fields[4])}});
      // An id keeps an event from being added twice when the log is imported again. The line's
      // number alone would not do: the episode may go on in another file.
      const std::string id =
          std::to_string(lines.number()) + " " + hame::sha256(hame::trim(*line));
      const std::vector<hame::NewEvent> events{
          {"tool.call.started", hame::to_json(call), id},
          {"tool.call.completed", hame::to_json(result), id + "/result", id}};
      target.add(fields[1], fields[1], events);
    }
  }
};

}  // namespace

HAME_IMPORTER(CallLines, "example", "Read a line for each call");
