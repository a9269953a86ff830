// `hame report`
#include <fmt/format.h>

#include <hame/base/command_line.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "page.hpp"

namespace hame::campaign {
namespace {

constexpr const char* summary = "Write a campaign up as one HTML file";

struct ReportCommand {
  static int run(const Services&, Arguments arguments) {
    CLI::App app(summary, "hame report");
    std::string folder = ".";
    std::string out;
    bool json = false;
    app.add_option("DIR", folder, "The campaign (.)");
    app.add_option("--out,--output", out, "Where to write it (DIR/.kapso/report.html)")
        ->type_name("FILE");
    add_json_flag(app, json);
    app.callback([&] {
      const CampaignReader reader(folder);
      const fs::path path =
          out.empty() ? reader.layout().records() / "report.html" : fs::absolute(out);
      expect_replaceable(path, "<!doctype html>", "page");
      replace_file(path, write_page(reader), 0666);
      if (const ValueTable make; json) {
        print_json(make.object({{"report", make.string(path.native())}}));
      } else {
        fmt::print("{}\n", path.string());
      }
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::campaign

HAME_COMMAND(hame::campaign::ReportCommand, "report", hame::campaign::summary);
