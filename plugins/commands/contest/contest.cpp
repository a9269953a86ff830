// `hame contest`
#include <hame/base/command_line.hpp>

#include "office.hpp"
#include "verbs.hpp"

namespace hame::contest {
namespace {

constexpr const char* summary = "Set a contest up as a task, and meter its submissions";

void add_init_flags(CLI::App& app, InitRequest& request) {
  app.add_option("SOURCE", request.source,
                 "A tools folder or .zip, or ALE-Bench's data; or a Kaggle contest's slug, "
                 "address or starter prompt")
      ->required();
  app.add_option("--out", request.out, "The task's new folder; by default the contest's name")
      ->type_name("DIR");
  app.add_flag_callback(
         "--maximize", [&] { request.maximize = true; }, "A higher score is better")
      ->excludes(app.add_flag_callback(
          "--minimize", [&] { request.maximize = false; }, "A lower one is"));
  add_json_flag(app, request.json);

  app.option_defaults()->group("For a scored contest");
  const CLI::Validator positive = from_to(0.001, 1e6);
  const auto file = [&](const char* name, std::string& into, const char* help) {
    app.add_option(name, into, help)->check(CLI::ExistingFile.description(""))->type_name("FILE");
  };
  app.add_option("--problem", request.problem, "One of ALE-Bench's")->type_name("ID");
  file("--statement", request.statement, "By default statement.md");
  file("--seeds", request.seeds, "The public ones; by default seeds.txt");
  file("--private-seeds", request.private_seeds,
       "The holdout's; by default private_seeds.txt, or else random");
  app.add_option("--seconds", request.seconds, "A case's time limit, over the statement's")
      ->check(positive)
      ->type_name("S");
  app.add_option("--memory-mb", request.memory_mb, "Its memory limit")
      ->check(positive)
      ->type_name("N");
  app.add_flag("--batch", request.batch,
               "The tester takes an input and an output, and is not interactive");

  app.option_defaults()->group("For a leaderboard");
  app.add_option("--quota", request.quota, "Submissions a day; by default the site's")
      ->check(from_to(1, 100000))
      ->type_name("N");
  app.add_flag_callback(
         "--code", [&] { request.code = true; }, "It takes kernels; by default its pages tell")
      ->excludes(
          app.add_flag_callback("--no-code", [&] { request.code = false; }, "It takes files"));
}

struct ContestCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame contest");
    app.require_subcommand(1);
    int code = HAME_OK;
    InitRequest request;
    add_init_flags(
        *app.add_subcommand("init", "Build a task, with its brief and evaluator")->callback([&] {
          init(services, request);
        }),
        request);

    Visit visit;
    const auto add_visit = [&](const char* name, const char* help,
                               int (*verb)(const Services&, const Visit&)) -> CLI::App& {
      CLI::App& command =
          *app.add_subcommand(name, help)->callback([&, verb] { code = verb(services, visit); });
      if (verb != status) {
        command.add_option("PATH", visit.path, "A file, or a kernel's folder")->required();
      }
      command.add_option("--task", visit.task, "The task or campaign; by default the one here")
          ->type_name("DIR");
      if (verb != score) {
        command.add_flag("--wait", visit.wait, "Wait until the site has given its scores");
        add_json_flag(command, visit.json);
      }
      return command;
    };
    add_visit("submit", "Spend a ticket, unless these bytes already had one", submit)
        .add_option("-m,--message", visit.message, "What is new in it")
        ->type_name("TEXT");
    add_visit("status", "Show the ledger, and read scores back", status);
    add_visit("score", "Print the board's score of what was submitted", score);

    // A campaign starts this one itself.
    app.add_subcommand("office")
        ->group("")
        ->callback([&] { keep_office(services, read_board(visit.path)); })
        ->add_option("FILE", visit.path)
        ->required();
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::contest

HAME_COMMAND(hame::contest::ContestCommand, "contest", hame::contest::summary);
