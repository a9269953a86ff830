// `hame capture record ID`, through which a program in any language records its own tool calls.
#include <unistd.h>

#include <hame/base/command_line.hpp>
#include <hame/base/digest.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/process/line_stream.hpp>
#include <hame/store/recorder.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

constexpr const char* summary = "Record the steps that a program prints, one JSON line each";
constexpr const char* form =
    "Each line has `episode_id`, and one of:\n"
    "  role, content          a message of the user or the assistant\n"
    "  id, tool, args         a call\n"
    "  id, tool, result       its result, or with `error` its failure\n"
    "Once it is stored, the answer is a line with {}, or with an `error`.";

NewEvent event_of(Value step, const std::string& run) {
  if (step["role"]) {
    return message_event(step["role"].text() == "user", step["content"].text());
  }
  if (step["tool"].text().empty() || step["id"].text().empty()) {
    throw Error("a step needs `role`, or `id` and `tool`");
  }
  const std::string id = run + step["id"].str();
  if (step["args"]) {
    return call_event(id, step["tool"].text(), step["args"]);
  }
  const bool failed = static_cast<bool>(step["error"]);
  return result_event(id, step["tool"].text(), step[failed ? "error" : "result"], failed);
}

void record(const Services& services, const std::string& capture) {
  Recorder recorder(services);
  recorder.open(capture);
  const std::string run = random_hex(6) + "/";  // keeps apart the ids of two programs
  ValueTable table;
  LineStream lines(STDIN_FILENO);
  while (const auto line = lines.next([&] { return services.cancelled(); })) {
    table.clear();
    std::string fault;
    abi::guarded(abi::sink_into(fault), [&] {
      const Value step = table.parse(*line);
      if (step["episode_id"].text().empty()) {
        throw Error("a step needs `episode_id`");
      }
      recorder.record(capture, {{step["episode_id"].str(), "", {event_of(step, run)}}});
    });
    fmt::print("{}\n",
               to_json(table.object({{"error", fault.empty() ? Value() : table.string(fault)}})));
    std::fflush(stdout);
  }
}

struct RecordCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame capture record");
    std::string capture;
    app.add_option("ID", capture, "The capture; it is made if it is new")->required();
    app.footer(form)->callback([&] { record(services, capture); });
    run_command_line(app, arguments.subspan(1));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::RecordCommand, "capture-record", hame::summary);
