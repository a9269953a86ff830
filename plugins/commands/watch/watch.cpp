// `hame watch`
#include <ranges>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/reader.hpp>

namespace hame::campaign {
namespace {

constexpr const char* summary = "Show a campaign as it runs";

std::string describe_condition(const CampaignReader& reader) {
  const std::string& condition = reader.condition();
  if (condition == "stalled") {
    return "stalled: its engine is there, and has given no sign for over 30 s";
  }
  if (condition == "dead" || condition == "stopped") {
    return printable(fmt::format("{}; `hame build --output {} --resume` goes on", condition,
                                 shell_word(reader.layout().root.native())));
  }
  return condition == "running" ? "running, in " + reader.state().phase() : condition;
}

std::string screen(const CampaignReader& reader) {
  const State& state = reader.state();
  std::string text =
      fmt::format("{:<11}{}\n{:<11}{}\n",
                  "Objective:", printable(one_line(state.launch->brief.objective, 200)),
                  "State:", describe_condition(reader));
  for (const auto& [lane, number] : state.lanes) {
    const Attempt& attempt = state.attempt(number);
    text += fmt::format("{:<11}{}, {}{}, {}\n", fmt::format("Lane {}:", lane), attempt.branch(),
                        attempt.state() == AttemptState::waiting ? "waiting in " : "",
                        attempt.phase, describe_seconds(state.clock - attempt.began_at));
  }
  text += describe_standing(state, reader.layout().root) + "\n";
  const auto hidden = std::max<long>(std::ssize(state.attempts) - 10, 0);
  for (const Attempt& attempt : state.attempts | std::views::drop(hidden)) {
    text += describe_line(state, attempt) + "\n";
  }
  return text;
}

// On a terminal it draws over itself. Elsewhere it prints again whenever an attempt has ended.
void follow(const Services& services, CampaignReader& reader, bool on_terminal) {
  std::string shown;
  for (;; reader.catch_up()) {
    const State& state = reader.state();
    const bool is_over = !reader.has_engine() || state.stop || services.cancelled();
    const std::string news =
        on_terminal
            ? screen(reader)
            : fmt::format("{} {}", state.experiments() - state.lanes.size(), reader.condition());
    if (news != std::exchange(shown, news)) {
      fmt::print("{}{}\n", on_terminal ? "\033[H\033[J" : "", screen(reader));
      std::fflush(stdout);
    }
    if (is_over) {
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

struct WatchCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame watch");
    std::string folder = ".";
    const bool on_terminal = isatty(STDOUT_FILENO) != 0;
    bool follows = on_terminal;
    bool json = false;
    app.add_option("DIR", folder, "The campaign (.)");
    app.add_flag("--follow,!--once", follows, "Until it stops, as on a terminal; or only now");
    add_json_flag(app, json);
    app.callback([&] {
      CampaignReader reader(folder);
      if (json) {
        fmt::print("{}", status_json(reader.state(), reader.condition(), reader.state().clock));
      } else if (follows && reader.has_engine()) {
        follow(services, reader, on_terminal);
      } else {
        fmt::print("{}", screen(reader));
      }
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::campaign

HAME_COMMAND(hame::campaign::WatchCommand, "watch", hame::campaign::summary);
