#include <ranges>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/harness/report.hpp>

namespace hame {

std::string report_line(const Finding& finding) {
  return printable(fmt::format("  {}   {}:{}: {}", finding.fails ? "fail" : "warn", finding.file,
                               finding.line, finding.message));
}

std::string report_line(const Need& need) {
  return printable(
      fmt::format("  needs  {}: {}  [{}]", need.what, need.fix, fmt::join(need.modules, ", ")));
}

std::string describe(const HarnessIdentity& identity) {
  return printable(fmt::format("{} {} ({:.12}) from {}", identity.name, identity.version,
                               identity.hash, identity.source));
}

std::string list_differences(const FileDigests& before, const FileDigests& now) {
  std::map<std::string, std::vector<std::string>> paths;
  for (const auto& [path, digest] : before) {
    if (const auto found = now.find(path); found == now.end() || found->second != digest) {
      paths[found == now.end() ? "removed" : "changed"].push_back(printable(path));
    }
  }
  for (const auto& [path, digest] : now) {
    if (!before.contains(path)) {
      paths["added"].push_back(printable(path));
    }
  }
  std::string lines;
  for (const auto& [how, names] : paths) {
    lines += fmt::format("  {:<9}{}{}\n", how, fmt::join(names | std::views::take(20), ", "),
                         names.size() > 20 ? ", ..." : "");
  }
  return lines;
}

std::vector<Need> expect_ready(const Harness& harness, const std::vector<std::string>& modules) {
  std::string lines;
  for (const Finding& finding : harness.findings) {
    lines += finding.fails ? "\n" + report_line(finding) : "";
  }
  if (!lines.empty()) {
    throw Error(fmt::format("the harness {} fails its check:{}", harness.identity.source, lines));
  }
  std::vector<Need> others;
  for (const Need& need : unmet_needs(harness)) {
    if (std::ranges::find_first_of(need.modules, modules) == need.modules.end()) {
      others.push_back(need);
    } else {
      lines += "\n" + report_line(need);
    }
  }
  if (!lines.empty()) {
    throw Error(fmt::format("this machine lacks what the harness {} needs (.env is read in {}):{}",
                            harness.identity.name, fs::current_path().string(), lines));
  }
  return others;
}

}  // namespace hame
