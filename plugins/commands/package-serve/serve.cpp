// `hame package serve`
#include <hame/mcp/server.hpp>
#include <hame/run/flags.hpp>
#include <hame/run/tool.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame::package {
namespace {

constexpr const char* summary = "Offer a package's procedure as one MCP tool";

void serve(const Services& services, const std::string& path, const RunOptions& options) {
  const ValueTable table;
  const Package package = read_package(path, table);
  expect_runnable(services, package, path, options);
  const Value listing = listing_as_tool(services, package);
  const auto call = [&](Value arguments) {
    return run_as_tool(services, path, options, arguments);
  };
  mcp::serve(
      services,
      {"hame-package", to_json(table.array({&listing, 1})), {{listing["name"].str(), call}}});
}

struct ServeCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package serve");
    std::string path;
    RunOptions options;
    add_run_flags(app, path, options);
    app.callback([&] { serve(services, path, options); });
    run_command_line(app, arguments.subspan(1));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::ServeCommand, "package-serve", hame::package::summary);
