#include <hame/base/table.hpp>
#include <hame/document/element.hpp>
#include <hame/harness/report.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame {
namespace {

struct Checked {
  explicit Checked(Harness read)
      : harness(std::move(read)),
        failures(count_failures(harness.findings)),
        needs(unmet_needs(harness)) {}

  Harness harness;
  size_t failures;
  std::vector<Need> needs;
};

Value to_value(Values make, const Checked& checked, Value notes = {}) {
  const Harness& harness = checked.harness;
  const auto finding = [&](const Finding& each) {
    return make.object({{"level", make.string(each.fails ? "fail" : "warn")},
                        {"file", make.string(as_utf8(each.file))},
                        {"line", make.number(each.line)},
                        {"message", make.string(as_utf8(each.message))}});
  };
  const auto need = [&](const Need& each) {
    return make.object({{"what", make.string(each.what)},
                        {"fix", make.string(each.fix)},
                        {"modules", make.strings(each.modules)}});
  };
  return make.object({{"ok", make.boolean(checked.failures == 0)},
                      {"name", make.string(harness.identity.name)},
                      {"version", make.string(harness.identity.version)},
                      {"hash", make.string(harness.identity.hash)},
                      {"source", make.string(harness.identity.source)},
                      {"path", make.string(harness.root.native())},
                      {"description", make.string(harness.description)},
                      {"skills", make.number(harness.skills.size())},
                      {"agents", make.number(harness.delegates.size())},
                      {"servers", make.number(harness.servers.size())},
                      {"hooks", make.number(harness.hooks.size())},
                      {"findings", make.array_of(harness.findings, finding)},
                      {"needs", make.array_of(checked.needs, need)},
                      {"notes", notes}});
}

std::string state_of(const Checked& checked) {
  std::vector<std::string> lacking;
  std::ranges::transform(checked.needs, std::back_inserter(lacking), &Need::what);
  return checked.failures > 0 ? "fails check"
         : lacking.empty()    ? "ready"
                              : fmt::format("needs {}", fmt::join(lacking, ", "));
}

void print_report(const Checked& checked) {
  const Harness& harness = checked.harness;
  if (checked.failures > 0) {
    fmt::print("check failed ({})\n", counted(checked.failures, "problem"));
  } else {
    fmt::print("check ok ({} skills, {} agents, {} servers, {} hooks)\n", harness.skills.size(),
               harness.delegates.size(), harness.servers.size(), harness.hooks.size());
  }
  if (!harness.identity.name.empty()) {
    fmt::print("name     {}\n", printable(harness.identity.name + " " + harness.identity.version));
  }
  if (checked.failures == 0) {
    fmt::print("hash     {}\n", harness.identity.hash);
  }
  fmt::print("source   {}\n", printable(harness.identity.source));
  for (const Finding& finding : harness.findings) {
    fmt::print("{}\n", report_line(finding));
  }
  for (const Need& need : checked.needs) {
    fmt::print("{}\n", report_line(need));
  }
}

}  // namespace

int print_check(const Harness& harness, bool json, const std::vector<std::string>& notes) {
  const Checked checked(harness);
  if (json) {
    const ValueTable make;
    print_json(to_value(make, checked, make.strings(notes)));
  } else {
    for (const std::string& note : notes) {
      fmt::print("{}\n", printable(note));
    }
    print_report(checked);
  }
  return checked.failures == 0 ? HAME_OK : HAME_FAILED;
}

void print_list(const HarnessStore& store, bool json) {
  std::vector<Checked> all;
  for (const auto& references : {HarnessStore::bundled(), store.fetched()}) {
    for (const std::string& reference : references) {
      all.emplace_back(store.open(reference));
    }
  }
  if (json) {
    const ValueTable make;
    print_json(make.array_of(all, [&](const Checked& each) { return to_value(make, each); }));
    return;
  }
  TableRows rows{{"NAME", "VERSION", "SOURCE", "STATE"}};
  for (const Checked& each : all) {
    const HarnessIdentity& identity = each.harness.identity;
    const bool is_bundled = contains(HarnessStore::bundled(), identity.source);
    rows.push_back({identity.name, identity.version, is_bundled ? "bundled" : identity.source,
                    state_of(each)});
  }
  if (all.empty()) {
    fmt::print(
        "No harnesses. `hame harness add REF` fetches one, and `hame harness new NAME` starts "
        "one.\n");
  } else {
    print_table(rows);
  }
}

}  // namespace hame
