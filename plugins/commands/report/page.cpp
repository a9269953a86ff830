#include "page.hpp"

#include <set>

#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>

#include "figures.hpp"

namespace hame::campaign {
namespace {

constexpr const char* page_form =
#include "page.html.inc"
    ;
constexpr const char* attempt_form =
#include "attempt.html.inc"
    ;
constexpr const char* style =
#include "page.css.inc"
    ;

// For all diffs and outputs together, so that a browser can open the page of a long campaign.
constexpr size_t evidence_bytes = size_t{16} << 20;

Html colour_diff(std::string_view diff) {
  Html lines;
  for (const std::string_view line : lines_of(diff)) {
    const char* kind = line.starts_with("@@") || line.starts_with("diff ") ? "hunk"
                       : line.starts_with('+')                             ? "added"
                       : line.starts_with('-')                             ? "removed"
                                                                           : nullptr;
    lines += kind ? html("<span class=\"{}\">{}</span>\n", kind, line) : html("{}\n", line);
  }
  return lines;
}

Html show_evidence(const fs::path& folder, size_t most) {
  Html blocks;
  for (const auto& [name, title] :
       {std::pair{diff_name, "Diff"}, {output_name, "The evaluator's output"}}) {
    if (fs::exists(folder / name)) {
      const bool is_diff = name == diff_name;
      const std::string text = clipped(read_file(folder / name), is_diff ? most : most / 8);
      blocks += html(
          "<details><summary>{}</summary><pre>{}</pre></details>\n", title,
          is_diff && !text.empty() ? colour_diff(text) : as_text(text.empty() ? "(empty)" : text));
    }
  }
  return blocks;
}

Html show_attempt(const CampaignReader& reader, const Attempt& attempt) {
  const State& state = reader.state();
  const AttemptFacts facts = attempt.facts();
  const Proposal& proposal = facts.proposal;
  const std::string cost = describe(attempt.usage);
  const size_t most = std::min(evidence_bytes / state.attempts.size(), size_t{400} << 10);
  return fill_page(
      attempt_form,
      {{"branch", as_text(facts.branch)},
       {"heading", draw_label(state, attempt)},
       {"facts",
        list_facts(
            {{"Move", proposal.parent.empty() ? "" : proposal.move + " " + proposal.parent},
             {"Idea", clipped(proposal.idea, 8000)},
             {"Failure", facts.failure},
             {"Verdict", facts.verdict ? clipped(describe(*facts.verdict), 8000) : ""},
             {"Judge", clipped(describe_judgment(attempt), 8000)},
             {"Cost", fmt::format("{}{}{}",
                                  describe_seconds((attempt.end ? attempt.ended_at : state.clock) -
                                                   attempt.began_at),
                                  cost.empty() ? "" : ", ", cost)}})},
       {"evidence", show_evidence(reader.layout().attempt(facts.branch), most)}});
}

Html show_summary(const State& state) {
  const Launch& launch = state.launch.value();
  const auto& solution = state.solution;
  std::set<std::string> hosts;
  for (const auto& [module, choice] : launch.modules) {
    hosts.insert(choice.host + (choice.model.empty() ? "" : " (" + choice.model + ")"));
  }
  const Attempt& best = state.attempt(state.best);
  return list_facts(
      {{"Delivered", state.is_finished ? describe_solution(state) + "\n" + solution->note : ""},
       {"Holdout", state.is_finished && solution->holdout ? describe(*solution->holdout) : ""},
       {"Best so far", state.is_finished ? "" : best.branch() + ", " + describe(best.score())},
       {"Stopped", state.stop ? state.stop->message : ""},
       {"Spent", describe_spent(state)},
       {"Harness", launch.harness ? fmt::format("{} {} ({:.12})", launch.harness->name,
                                                launch.harness->version, launch.harness->hash)
                                  : ""},
       {"Host", fmt::format("{}, {}", fmt::join(hosts, ", "),
                            launch.confined ? "confined" : "not confined")},
       {"Launched", state.launched_at}});
}

}  // namespace

std::string write_page(const CampaignReader& reader) {
  const State& state = reader.state();
  Html attempts;
  for (const Attempt& attempt : state.attempts) {
    attempts += show_attempt(reader, attempt);
  }
  const std::string title = one_line(state.launch->brief.objective, 200);
  return whole_page(title, style,
                    fill_page(page_form, {{"title", as_text(title)},

                                          {"id", as_text(state.launch->id)},
                                          {"condition", as_text(reader.condition())},
                                          {"facts", show_summary(state)},
                                          {"chart", draw_chart(state)},
                                          {"tree", draw_tree(state)},
                                          {"attempts", attempts},
                                          {"brief", as_text(state.launch->brief.text)}}));
}

}  // namespace hame::campaign
