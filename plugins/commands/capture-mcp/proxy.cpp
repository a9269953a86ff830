// `hame capture mcp`
#include <unistd.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/host/references.hpp>
#include <hame/mcp/transport.hpp>

#include "observer.hpp"

namespace hame {
namespace {

constexpr const char* summary = "Stand in for an MCP server, and record its calls";

struct Request {
  std::string capture = "mcp";
  std::string episode;
  std::vector<std::string> headers;
  std::vector<std::string> server;
};

ToolServer server_of(const Request& request) {
  if (request.server.empty()) {
    throw UsageError("name the server after --, as in `hame capture mcp -- python3 server.py`");
  }
  const std::string& first = request.server.front();
  if (!first.starts_with("http://") && !first.starts_with("https://")) {
    return {.command = first, .args = {request.server.begin() + 1, request.server.end()}};
  }
  ToolServer server{.url = first};
  for (const std::string& header : request.headers) {
    const size_t colon = header.find(':');
    if (colon == std::string::npos) {
      throw UsageError("write a header as --header 'NAME: VALUE'");
    }
    server.headers[header.substr(0, colon)] = trim(header.substr(colon + 1));
  }
  if (request.server.size() > 1) {
    throw UsageError("nothing may follow a URL; put flags before the --");
  }
  return with_variables(server, current_variables());
}

// Each message is recorded before it is passed on, so what the client has seen is in the store.
int run_proxy(const Services& services, const Request& request) {
  const ToolServer server = server_of(request);
  EpisodeRecorder recorder(services, request.capture, request.episode, "mcp");
  McpObserver observer(recorder);
  std::mutex output;
  const auto transport = mcp::connect(server, [&](std::string_view message) {
    observer.from_server(message);
    const std::lock_guard lock(output);
    std::fwrite(message.data(), 1, message.size(), stdout);
    std::fputc('\n', stdout);
    std::fflush(stdout);
  });
  LineStream client(STDIN_FILENO);
  while (const auto message =
             client.next([&] { return services.cancelled() || transport->has_ended(); })) {
    observer.from_client(*message);
    transport->send(*message);
  }
  return transport->finish([&] { return services.cancelled(); });
}

struct ProxyCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame capture mcp");
    Request request;
    app.footer("After -- comes the server: its command, or its URL.");
    app.add_option("-c,--capture", request.capture, "The capture; it is made if it is new")
        ->envname("JDSL_CAPTURE_ID")
        ->capture_default_str();
    app.add_option("--episode", request.episode,
                   "The episode; by default a new one each time that this starts");
    add_list_flag(app, "--header", request.headers, "'NAME: VALUE'",
                  "For a URL; ${VAR} in it is filled in");
    int code = HAME_OK;
    app.callback([&] { code = run_proxy(services, request); });
    // CLI11 would take an argument such as [a,b] apart.
    const auto divider = std::ranges::find(arguments, std::string_view("--"));
    request.server.assign(divider == arguments.end() ? divider : divider + 1, arguments.end());
    run_command_line(app, {arguments.begin() + 1, divider});
    return code;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::ProxyCommand, "capture-mcp", hame::summary);
