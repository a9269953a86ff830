// `hame inbox serve FILE`, which a host starts inside a session's confinement. The engine reads
// the file once the session has ended its turn.
#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/command.hpp>
#include <hame/mcp/server.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr const char* tools =
#include "tools.json.inc"
    ;

Value take_request(const fs::path& file, Value request) {
  if (trim(request["key"].text()).empty()) {
    throw Error("`key` must name what you need");
  }
  if (fs::exists(file)) {
    throw Error("you have already made a request; end your turn, and ask this after its reply");
  }
  std::vector<Values::Field> fields;
  for (const char* name : {"key", "hit", "tried", "fix", "next_steps"}) {
    if (request[name].is_string()) {
      fields.emplace_back(name, request[name]);
    }
  }
  const Values make = request.values();
  write_file(file, to_json(make.object(fields)));
  return make.object({{"status", make.string("The user has your request. End your turn now; you "
                                             "will be continued with the reply.")}});
}

struct ServeCommand {
  static int run(const Services& services, Arguments arguments) {
    const std::string_view word = arguments.size() == 3 ? arguments[2] : "-";
    if (word.starts_with('-')) {
      std::puts(
          "Usage: hame inbox serve FILE\n\nThe MCP server with which a campaign's sessions ask "
          "the user. Hosts start it.");
      return word == "--help" || word == "-h" ? HAME_OK : HAME_USAGE;
    }
    mcp::serve(services, {"hame", tools, {{"request_from_user", [&](Value request) {
                                             return take_request(word, request);
                                           }}}});
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::ServeCommand, "inbox-serve", "Take a session's request; hosts start it");
