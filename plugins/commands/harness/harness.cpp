// `hame harness`
#include <fmt/format.h>

#include <hame/base/command_line.hpp>
#include <hame/base/environment.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame {
namespace {

constexpr const char* summary = "Check, fetch, start and import harnesses";

constexpr const char* reference_forms =
    "A bundled name, a folder, git+https://HOST/OWNER/REPO@REVISION#FOLDER, "
    "or OWNER/REPO@REVISION#FOLDER on GitHub";

struct Request {
  std::string subject;
  std::string out;
  bool json = false;
};

int check(const HarnessStore& store, const Request& request) {
  return print_check(store.open(request.subject), request.json);
}

int list(const HarnessStore& store, const Request& request) {
  print_list(store, request.json);
  return HAME_OK;
}

int update(const HarnessStore& store, const Request& request) {
  const auto [before, after] = store.update(request.subject);
  const std::string note =
      !before.moves ? fmt::format("A tag or a commit never moves: still at {:.12}.", after.commit)
      : before.commit == after.commit
          ? fmt::format("Already at {:.12}.", after.commit)
          : fmt::format("Updated from {:.12} to {:.12}.", before.commit, after.commit);
  return print_check(store.open(after.source), request.json, {note});
}

int remove(const HarnessStore& store, const Request& request) {
  const FetchedHarness removed = store.remove(request.subject);
  if (request.json) {
    const ValueTable make;
    print_json(make.object({{"removed", make.string(removed.source)}}));
  } else {
    fmt::print("Removed {}.\n", removed.source);
  }
  return HAME_OK;
}

fs::path new_folder(const std::string& text) {
  const fs::path path = typed_path(text);
  return path.has_filename() ? path : path.parent_path();
}

int start(const HarnessStore& store, const Request& request) {
  const fs::path folder = new_folder(request.subject);
  write_new_harness(folder);
  return print_check(store.open(folder), request.json,
                     {"Wrote harness.yaml and instructions/guardrails.md."});
}

int convert(const HarnessStore& store, const Request& request) {
  if (!fs::is_directory(request.subject)) {
    throw Error(fmt::format("{} is not a folder; name the plugin's", request.subject));
  }
  fs::path folder =
      new_folder(request.out.empty() ? name_for_plugin(request.subject) : request.out);
  if (request.out.empty() && folder == fs::canonical(request.subject)) {
    folder += "-harness";
  }
  std::vector<std::string> notes = import_plugin(request.subject, folder);
  notes.emplace_back(
      "Every part is listed for the implementation module; edit harness.yaml to share them out.");
  return print_check(store.open(folder), request.json, notes);
}

struct HarnessCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame harness");
    app.require_subcommand(1);
    list_further_verbs(app, services);
    Request request;
    int code = HAME_OK;
    const auto add = [&](const char* name, const char* subject, const char* help, auto verb) {
      CLI::App* command = app.add_subcommand(name, help);
      if (subject) {
        command
            ->add_option(subject, request.subject,
                         subject == std::string_view("REF") ? reference_forms : "")
            ->required();
      }
      add_json_flag(*command, request.json);
      return command->callback([&, verb] { code = verb(HarnessStore(services), request); });
    };
    add("check", "REF", "Report what is wrong with a harness, and what this machine lacks", check);
    add("add", "REF", "Fetch a git reference into the store, and check it", check);
    add("list", nullptr, "The bundled and the fetched harnesses", list);
    add("update", "REF", "Fetch a branch again", update);
    add("remove", "REF", "Delete a fetched harness", remove);
    add("new", "NAME", "Start a harness in the folder NAME", start);
    add("import", "DIR", "Turn a Claude Code or Agent Plugins plugin into a harness", convert)
        ->add_option("--out", request.out, "The new folder; by default the plugin's name");
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::HarnessCommand, "harness", hame::summary);
