// `hame learn`
#include <fmt/format.h>

#include <hame/bank/bank.hpp>
#include <hame/base/clock.hpp>
#include <hame/base/command_line.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/table.hpp>
#include <hame/base/tree.hpp>
#include <hame/followup/flags.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "notes.hpp"
#include "procedure.hpp"

namespace hame::learning {
namespace {

constexpr const char* summary = "Turn a campaign into cards in an experience bank";

struct Request {
  std::string folder;
  std::string bank;
  campaign::FollowupChoice choice;
  bool again = false;
  bool json = false;
};

struct Result {
  std::string commit;  // "" if the bank had the campaign already
  std::vector<std::string> cards;
  std::vector<std::string> left_out;
  Compiled procedure;
};

bool has_learned(const bank::Bank& bank, const Trajectory& trajectory) {
  return !bank.files(bank.head(),
                     [folder = trajectory.folder()](const std::string& path) {
                       return path.starts_with(folder);
                     })
              .empty();
}

Checked hold_sessions(const campaign::Followup& followup, const campaign::Layout& layout,
                      const Trajectory& trajectory, const bank::Cards& cards) {
  const fs::path work = layout.records() / "learning/work";
  const fs::path attempts = layout.records() / "attempts";
  const auto known = cards | std::views::values;
  remove_tree(work);
  write_file(work / "attempts.json", trajectory.attempts_json());
  write_file(work / "cards.json", bank::cards_json({known.begin(), known.end()}));
  fs::create_directory_symlink(attempts, work / "attempts");
  StageContext context = followup.context();
  context.evidence_folder = work;
  Checked checked;
  followup.run(context, {campaign::next_number(layout.session("learning")), work, {attempts}},
               [&](const StageStep& step) {
                 checked = check_lessons(step.lessons.value_or(Lessons()), trajectory, cards);
                 return fmt::to_string(fmt::join(checked.faults, "\n"));
               });
  remove_tree(work);
  return checked;
}

Result learn(const Services& services, const Request& request,
             const campaign::CampaignReader& reader, const bank::Bank& bank) {
  const Trajectory trajectory(reader);
  if (trajectory.trials().empty()) {
    throw Error("the campaign has no finished attempt, so there is nothing to learn");
  }
  fs::create_directories(reader.layout().records() / "learning");
  File lock(reader.layout().records() / "learning");
  if (!lock.lock_soon()) {
    throw Error("another `hame learn` has this campaign; wait for it to end");
  }
  const auto is_done = [&] { return !request.again && has_learned(bank, trajectory); };
  if (is_done()) {
    return {};
  }
  const campaign::Followup followup(services, reader, "learning", request.choice);
  Result result{.procedure = compile_sessions(services, trajectory, reader.layout())};
  const bank::Cards cards = bank.cards(bank.head());
  Checked checked = hold_sessions(followup, reader.layout(), trajectory, cards);
  result.left_out = checked.faults;

  git::Files files;
  if (const Compiled& procedure = result.procedure; procedure.why_none.empty()) {
    bank::Note& note = checked.notes[procedure.id];
    std::ranges::copy(procedure.note.evidence, std::back_inserter(note.evidence));
    if (!cards.contains(procedure.id)) {
      note.text = procedure.note.text;
      files[bank::path_of(procedure.id, note.text->package)] = procedure.package;
    }
  }
  // No other learn has this name, so banks merge without a conflict.
  const std::string name = fmt::format("{}-{}.json", trajectory.launch().id, random_hex(3));
  for (auto& [id, note] : checked.notes) {
    // After what it follows, even if a colleague's clock is ahead.
    note.at = std::max(utc_text(), cards.contains(id) ? cards.at(id).noted_at + "+" : "");
    files[bank::path_of(id, name)] = followup.mask(bank::note_json(note));
    result.cards.push_back(id);
  }
  const Harness& harness = followup.harness();
  files[trajectory.folder() + name] = followup.mask(trajectory.manifest_json(
      harness.root.empty() ? std::nullopt : std::optional(harness.identity), result.cards));
  result.commit = bank.add_files(
      fmt::format("Learn from {}\n\n{}\n", trajectory.launch().id, fmt::join(result.cards, "\n")),
      [&] { return is_done() ? git::Files() : files; });
  return result.commit.empty() ? Result() : result;
}

void print(const Result& result, const bank::Bank& bank, bool json) {
  const bank::Cards all = bank.cards(result.commit);
  std::vector<bank::Card> cards;
  std::ranges::transform(result.cards, std::back_inserter(cards),
                         [&](const std::string& id) { return all.at(id); });
  if (json) {
    const ValueTable make;
    const auto or_null = [&](const std::string& text) {
      return text.empty() ? make.null() : make.string(text);
    };
    print_json(make.object({{"bank", make.string(bank.name())},
                            {"commit", or_null(result.commit)},
                            {"cards", make.parse(bank::cards_json(cards))},
                            {"left_out", make.strings(result.left_out)},
                            {"procedure", or_null(result.procedure.id)},
                            {"no_procedure", or_null(result.procedure.why_none)}}));
    return;
  }
  if (result.commit.empty()) {
    fmt::print(
        "The bank {} has this campaign already, and is unchanged; --again learns it anew.\n",
        bank.name());
    return;
  }
  fmt::print("The bank {} has the campaign, and {} from it, in commit {:.7}.\n", bank.name(),
             counted(cards.size(), "card"), result.commit);
  TableRows rows;
  for (const bank::Card& card : cards) {
    rows.push_back(
        {card.id, card.state(), fmt::format("{:.2f}", card.reliability()), card.text().title});
  }
  print_table(rows, "  ");
  for (const std::string& fault : result.left_out) {
    fmt::print("Left out: {}\n", printable(fault));
  }
  if (!result.procedure.why_none.empty()) {
    fmt::print("No procedure was compiled: {}.\n", result.procedure.why_none);
  }
  fmt::print("`hame build --experience {}` serves its cards{}.\n", bank.name(),
             bank.address().empty()
                 ? ""
                 : fmt::format(", and `hame experience share {}` pushes them", bank.name()));
}

struct LearnCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame learn");
    Request request;
    app.add_option("DIR", request.folder, "The campaign")->required();
    app.add_option("--experience", request.bank,
                   "By default the campaign's first bank, or else `mine`")
        ->type_name("BANK");
    app.add_flag("--again", request.again, "Run the sessions although the bank has this campaign");
    add_followup_flags(app, request.choice);
    add_json_flag(app, request.json);
    app.callback([&] {
      const campaign::CampaignReader reader(request.folder);
      const campaign::Launch& launch = *reader.state().launch;
      campaign::adopt_recorded_setup(services, launch, arguments);
      if (reader.has_engine()) {
        throw Error("the campaign is running; learn from it once it has stopped");
      }
      const auto bank = bank::Bank::open(services, !request.bank.empty() ? request.bank
                                                   : launch.experience.empty()
                                                       ? bank::own_bank
                                                       : launch.experience.front().reference);
      print(learn(services, request, reader, bank), bank, request.json);
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::learning

HAME_COMMAND(hame::learning::LearnCommand, "learn", hame::learning::summary);
