// `hame plugin check`. This process never loads the plugin: a child runs each check, and says on
// its stdout which one that is, and then how it went.
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/document/element.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

struct Result {
  std::string check;
  std::string result;  // ok, skip or fail
  std::string detail;
};

void check_entry(const Subject& subject) {
  const PluginInfo& plugin = subject.plugin;
  expect(interface_of_kind.contains(plugin.kind),
         fmt::format("`{}` is no kind of plugin", plugin.kind));
  const std::string file = fs::path(plugin.path).filename();
  expect(file.starts_with(plugin.kind + "-") && file.ends_with(".so"),
         fmt::format("no folder is searched for {}; name it {}-{}.so", file, plugin.kind,
                     plugin.name));
  expect(!plugin.version.empty() && !plugin.summary.empty() &&
             printable(plugin.summary) == plugin.summary,
         "it needs a version, and a summary of one line");
  expect(!find_interface(subject.services, plugin, (plugin.kind + "/999").c_str()),
         "find_interface must return NULL for an id that it does not know");
  subject.table<char>(interface_of_kind.at(plugin.kind));
}

Checks checks_for(const Subject& subject) {
  static const std::map<std::string, Checks (*)()> suites{
      {"command", command_checks}, {"host", host_checks}, {"importer", importer_checks},
      {"model", model_checks},     {"pass", pass_checks}, {"runner", runner_checks},
      {"stage", stage_checks}};
  Checks checks{{"it loads, and has its kind's interface", check_entry}};
  if (subject.request.step > 0) {
    std::ranges::copy(suites.at(subject.plugin.kind)(), std::back_inserter(checks));
    if (subject.plugin.kind == "host" &&
        find_interface(subject.services, subject.plugin, HAME_IMPORTER_INTERFACE)) {
      std::ranges::copy(importer_checks(), std::back_inserter(checks));
    }
  }
  return checks;
}

class Examiner {
 public:
  Examiner(const Services& services, const CheckRequest& request, const std::string& plugin)
      : services_(services),
        request_(request),
        plugin_(is_file(plugin) ? fs::absolute(plugin).lexically_normal().native() : plugin) {
    if (is_file(plugin)) {
      flags_ = {"--plugin", plugin_};
    }
    const std::vector<std::string> given = global_flags();
    for (size_t i = 0; i < given.size(); i += 2) {
      std::ranges::copy_n(&given[i], 2,
                          std::back_inserter(given[i] == "--config" ? config_flags_ : flags_));
    }
    for (const std::string& option : request.host_options) {
      host_flags_.push_back("--host-option=" + option);
    }
  }

  std::vector<Result> run() const {
    std::vector<Result> results;
    for (int step = 0; const auto result = run_step(step); ++step) {
      services_.stop_if_cancelled();
      results.push_back(*result);
      if (step == 0 && result->result == "fail") {
        return results;
      }
    }
    if (request_.live) {
      run_live(results);
    }
    return results;
  }

 private:
  std::vector<std::string> hame(std::initializer_list<std::string> more) const {
    std::vector<std::string> words{own_program()};
    words.insert(words.end(), flags_.begin(), flags_.end());
    words.insert(words.end(), more);
    return words;
  }

  // Nothing once there is no further step.
  std::optional<Result> run_step(int step) const {
    const fs::path scratch = fs::temp_directory_path() / ("hame-check-" + random_hex(8));
    fs::create_directories(scratch / "work");
    write_file(scratch / "config.yaml",
               replaced(services_.config_json(), "\"~/", "\"" + variable("HOME") + "/"));
    std::vector<std::string> words =
        hame({"plugin", "check", plugin_, "--step", std::to_string(step), "--config",
              scratch / "config.yaml"});
    words.insert(words.end(), host_flags_.begin(), host_flags_.end());
    if (!request_.module.empty()) {
      words.push_back("--module=" + request_.module);
    }
    if (!request_.sample.empty()) {
      words.push_back("--sample=" + fs::absolute(request_.sample).native());
    }
    // No key, login or store of the user's is at hand, but their plugins and their cluster are.
    Variables environment{
        {"HOME", scratch / "home"},
        {"JDSL_INGEST_URL", "none"},
        {"HAME_PLUGIN_PATH", variable("HAME_PLUGIN_PATH") + ":" + services_.home() + "/plugins"}};
    for (const char* name :
         {"PATH", "LD_LIBRARY_PATH", "SLURM_CONF", "ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
      environment.insert(current_variables().extract(name));
    }
    const ProgramResult child =
        run_program({words, environment, scratch / "work", [&] { return services_.cancelled(); }},
                    "", request_.seconds);
    remove_tree(scratch);
    const std::vector<std::string_view> said = lines_of(child.out);
    if (said.size() == 1 && said.front() == "end") {
      return std::nullopt;
    }
    Result result{said.empty() ? "it loads" : std::string(said.front()), "fail"};
    const std::string last_words = as_utf8(
        trim(child.err.substr(child.err.size() - std::min<size_t>(child.err.size(), 400))));
    if (child.timed_out) {
      result.detail = fmt::format("it hangs: it was still running after {} s", request_.seconds);
    } else if (child.exit_code > 128) {
      result.detail =
          trim(fmt::format("it crashes ({}) {}", strsignal(child.exit_code - 128), last_words));
    } else if (said.size() < 2) {
      result.detail = said.empty()
                          ? last_words
                          : std::string(trim(fmt::format(
                                "it ends the process, with {}; return an error instead. {}",
                                child.exit_code, last_words)));
    } else {
      result = {result.check, std::string(said[1]),
                fmt::to_string(fmt::join(said.begin() + 2, said.end(), " "))};
    }
    return result;
  }

  void run_live(std::vector<Result>& results) const {
    const ValueTable table;
    std::vector<std::string> inspecting = hame({"plugin", "inspect", plugin_, "--json"});
    std::ranges::copy(config_flags_, std::back_inserter(inspecting));
    const std::string facts = run_program({inspecting}, "", request_.seconds).out;
    const Value described = table.try_parse(facts);
    if (described["kind"].text() != "host") {
      throw UsageError("--live is for a host plugin that can describe itself");
    }
    std::vector<std::string> words{"python3",
                                   "-B",
                                   install_prefix() / "share/hame/live/live_check.py",
                                   "--hame",
                                   own_program(),
                                   "--host",
                                   described["name"].str(),
                                   "--facts",
                                   facts,
                                   "--plugin",
                                   described["path"].str()};
    words.insert(words.end(), host_flags_.begin(), host_flags_.end());
    for (const std::string& assignment : request_.variables) {
      words.push_back("--env=" + assignment);
    }
    for (const auto& [flag, value] : {std::pair{"--model=", request_.model},
                                      {"--home=", request_.home},
                                      {"--shell-tool=", request_.shell_tool}}) {
      words.resize(words.size() + (value.empty() ? 0 : 1), flag + value);
    }
    const ProgramResult live = run_program({words});
    if (live.exit_code != 0) {
      results.push_back(
          {"the live session can start", "fail",
           fmt::format("python3 exits with {}. {}", live.exit_code, as_utf8(trim(live.err)))});
    }
    for (const Value each : table.try_parse(live.out).items()) {
      results.push_back({each["check"].str(), each["result"].str(), each["detail"].str()});
    }
  }

  const Services& services_;
  const CheckRequest& request_;
  std::string plugin_;
  std::vector<std::string> flags_;
  std::vector<std::string> config_flags_;
  std::vector<std::string> host_flags_;
};

}  // namespace

int check_one_step(const Services& services, const CheckRequest& request) {
  const Subject subject{services, find_loaded(services, request.plugins.front()), request};
  const Checks checks = checks_for(subject);
  // What the plugin prints goes to a file.
  File report("the report", Adopted{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)});
  dup2(File("../stdout", O_WRONLY | O_CREAT).descriptor(), STDOUT_FILENO);
  if (request.step >= std::ssize(checks)) {
    report.write("end\n");
    return HAME_OK;
  }
  const Check& check = checks.at(static_cast<size_t>(request.step));
  report.write(fmt::format("{}\n", check.name));
  try {
    check.run(subject);
    std::fflush(stdout);
    expect(subject.plugin.kind == "command" || fs::is_empty("../stdout"),
           "it prints on stdout, which is the verb's; use the services' `log`, or stderr");
    report.write("ok\n");
  } catch (const Skipped& why) {
    report.write(fmt::format("skip\n{}\n", why.what()));
  } catch (const std::exception& error) {
    report.write(fmt::format(
        "fail\n{}\n", *error.what() != 0 ? error.what() : "it fails, and gives no message"));
  }
  return HAME_OK;
}

int check_all(const Services& services, const CheckRequest& request) {
  const ValueTable make;
  std::vector<Value> reports;
  bool is_all_well = true;
  for (const std::string& plugin : request.plugins) {
    const std::vector<Result> results = Examiner(services, request, plugin).run();
    const bool is_well = !std::ranges::contains(results, "fail", &Result::result);
    is_all_well &= is_well;
    reports.push_back(make.object({{"plugin", make.string(plugin)},
                                   {"ok", make.boolean(is_well)},
                                   {"checks", make.array_of(results, [&](const Result& each) {
                                      return make.object(
                                          {{"check", make.string(each.check)},
                                           {"result", make.string(each.result)},
                                           {"detail", make.string(as_utf8(each.detail))}});
                                    })}}));
    if (!request.json) {
      fmt::print("{}: check {}\n", plugin, is_well ? "ok" : "failed");
      for (const Result& each : results) {
        fmt::print("  {:<6}{}{}{}\n", each.result, each.check, each.detail.empty() ? "" : ": ",
                   printable(replaced(each.detail, "\n", " ")));
      }
    }
  }
  if (request.json) {
    print_json(make.object({{"plugins", make.array(reports)}}));
  }
  return is_all_well ? HAME_OK : HAME_FAILED;
}

}  // namespace hame::plugin
