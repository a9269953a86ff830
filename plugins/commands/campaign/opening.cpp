#include "opening.hpp"

#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/harness/report.hpp>
#include <hame/journal/describe.hpp>

#include "context.hpp"
#include "evaluation.hpp"
#include "experience.hpp"
#include "module.hpp"
#include "score.hpp"
#include "start.hpp"

namespace hame::campaign {
namespace {

constexpr const char* task_form =
#include "task.md.inc"
    ;

std::string list_entries(const fs::path& root, const char* folder) {
  constexpr size_t most = 40;
  std::set<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(root / folder, absent)) {
    names.insert(printable(entry.path().filename().native()) +
                 (entry.is_directory(absent) ? "/" : ""));
  }
  std::string text;
  for (size_t count = 0; const std::string& name : names) {
    if (++count > most) {
      return text + fmt::format("- and {} more", names.size() - most);
    }
    text += fmt::format("- `{}/{}`\n", folder, name);
  }
  return text.empty() ? "None." : text;
}

void write_task(const Campaign& campaign) {
  const Launch& launch = campaign.launch;
  const fs::path& root = campaign.layout.root;
  const SetUp setup = campaign.journal.state()->setup.value_or(SetUp());
  const std::string command =
      make_context(campaign, campaign.attempt(0), "setup").evaluation_command;
  UntrustedFolder(root).write(
      task_name,
      fill_form(
          task_form,
          {{"brief", fenced(launch.brief.text)},
           {"budget", describe(launch.budget)},
           {"evaluation", command.empty()
                              ? "The setup session builds the evaluator."
                              : fmt::format("Run `{}` from the root of the workspace.", command)},
           {"direction", launch.maximize ? "higher" : "lower"},
           {"evaluation_time", describe_seconds(60 * launch.evaluation_minutes)},
           {"data", list_entries(root, data_name)},
           {"harness", launch.harness ? describe(*launch.harness) : "None."},
           {"experience",
            launch.experience.empty()
                ? "None."
                : "The tool server `bank` has cards: lessons and procedures from earlier "
                  "campaigns. Call `bank_index` before you choose an approach."},
           {"statement", trim(setup.statement).empty() ? "None." : setup.statement},
           {"prepared", list_entries(root, prepared_name)}}),
      0666);
}

// One wait for the disk, and not one for each file.
void sync_campaign(const Layout& layout) {
  syncfs(File(layout.root).descriptor());
}

// A link that setup left could make a mount show what sessions must not see.
void expect_no_links_out(const fs::path& folder, bool none_at_top) {
  if (fs::is_symlink(folder) || (fs::exists(folder) && !fs::is_directory(folder))) {
    throw Error(fmt::format("{} must be a folder", folder.string()));
  }
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (none_at_top && entry.is_symlink()) {
      throw Error(fmt::format("{} must be a file, not a link", entry.path().string()));
    }
  }
}

void set_up(Lane& lane) {
  Campaign& campaign = lane.campaign();
  const Launch& launch = campaign.launch;
  const Layout& layout = campaign.layout;
  const Attempt& start = campaign.attempt(0);
  const StageStep step = run_module(lane, start, make_context(campaign, start, "setup"), "");
  std::string command;
  try {
    if (!start.tampered_with.empty()) {
      throw Error(fmt::format("it changed {}, which must stay byte for byte as it was",
                              start.tampered_with));
    }
    if (!step.failure.empty()) {
      throw Error(step.failure);
    }
    expect_no_links_out(layout.root / prepared_name, false);
    expect_no_links_out(layout.root / evaluation_name, true);
    command = evaluator_command(layout.root / evaluation_name, launch);
  } catch (const Error& error) {
    refuse_answer(campaign, start, "setup",
                  fmt::format("the setup{} failed: {}",
                              launch.harness ? " of the harness " + launch.harness->name : "",
                              error.what()));
  }
  if (launch.evaluation.empty()) {
    Pinned::pin(layout, evaluation_name, "");
  }
  if (fs::exists(layout.root / prepared_name)) {
    Pinned::pin(layout, prepared_name, "");
  }
  if (!start.sessions.empty()) {
    git::Checkout(layout.root, layout.root).reset(start.work->commit, [](const std::string& name) {
      return name == ".git" || is_staged(name);
    });
    sync_campaign(layout);
  }
  campaign.journal.append(0, SetUp{step.statement, command});
  campaign.guard.load();
}

}  // namespace

void furnish(Campaign& campaign) {
  const Launch& launch = campaign.launch;
  const Layout& layout = campaign.layout;
  const Attempt& start = campaign.attempt(0);
  if (start.work) {
    return;
  }
  // An engine that was killed here may have left half of it.
  remove_tree(layout.root / ".git");
  const std::string commit = commit_start(launch, layout);
  git::Repository(layout.root).switch_to(start.branch(), commit);
  for (const auto& [name, source] :
       {std::pair{evaluation_name, launch.evaluation}, {data_name, launch.data}}) {
    if (!source.empty()) {
      remove_tree(layout.root / name);
      copy_in(campaign.services, source, layout.root / name, {layout.root, launch.holdout});
      Pinned::pin(layout, name, source);
    }
  }
  copy_served_cards(campaign.services, launch, layout);
  sync_campaign(layout);
  campaign.journal.append(0, Furnished{commit});
  campaign.guard.load();
}

void open_campaign(Lane& lane) {
  Campaign& campaign = lane.campaign();
  const Attempt& start = campaign.attempt(0);
  if (!campaign.journal.state()->setup) {
    write_task(campaign);
    set_up(lane);
  }
  write_task(campaign);
  if (!start.end) {
    measure_start(series_of(lane, start, search_series));
    campaign.journal.append(
        0, AttemptEnded{start.score() ? AttemptState::accepted : AttemptState::failed,
                        start.runs().back().failure});
    campaign.services.log(describe_line(*campaign.journal.state(), start));
    if (!start.score() && !campaign.launch.repo.empty()) {
      campaign.services.log(
          fmt::format("warning: the start has no score; see {}. If the evaluator is at fault, "
                      "press Ctrl-C, mend it "
                      "and start a new campaign: this one keeps its own copy",
                      (campaign.layout.attempt(start.branch()) / output_name).string()));
    }
  }
}

}  // namespace hame::campaign
