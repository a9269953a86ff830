#include "context.hpp"

#include <set>

#include <fmt/format.h>

#include <hame/stage/wording.hpp>

#include "budget.hpp"
#include "score.hpp"

namespace hame::campaign {
namespace {

constexpr size_t best_in_history = 20;
constexpr size_t latest_in_history = 80;

AttemptFacts abridged(AttemptFacts facts) {
  constexpr size_t most = 2000;
  facts.proposal.idea = clipped(facts.proposal.idea, most);
  if (facts.judgment) {
    facts.judgment->feedback = clipped(facts.judgment->feedback, most);
  }
  return facts;
}

std::vector<AttemptFacts> history_for(const State& state, const Attempt& current) {
  std::set<int> chosen{0, state.leader};
  std::vector<std::pair<double, int>> ranked;
  for (const Attempt& attempt : state.attempts) {
    if (static_cast<size_t>(attempt.number) + latest_in_history >= state.experiments()) {
      chosen.insert(attempt.number);
    }
    if (const auto score = attempt.score(); score && attempt.state() == AttemptState::accepted) {
      ranked.emplace_back(state.launch->maximize ? -score->mean : score->mean, attempt.number);
    }
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), best_in_history));
  for (const auto& [rank, number] : ranked) {
    chosen.insert(number);
  }
  chosen.erase(current.number);
  std::vector<AttemptFacts> history;
  history.reserve(chosen.size());
  for (const int number : chosen) {
    history.push_back(abridged(state.attempt(number).facts()));
  }
  return history;
}

}  // namespace

fs::path evidence_folder(const Layout& layout, const Attempt& attempt, const std::string& module) {
  return module == "verification" ? layout.records() / module / attempt.branch()
                                  : layout.attempt(attempt.branch());
}

StageContext make_context(const Campaign& campaign, const Attempt& attempt,
                          const std::string& module) {
  const Launch& launch = campaign.launch;
  StageContext context{.module = module,
                       .seed = campaign.seed_for(fmt::format("{} {}", module, attempt.number)),
                       .objective = launch.brief.objective,
                       .measured_by = launch.brief.measured_by,
                       .target = launch.brief.target,
                       .maximize = launch.maximize,
                       .has_guidance = campaign.harness.modules.at(module).has_content(),
                       .attempt = attempt.facts()};
  if (module == "verification") {
    context.tries = launch.verification_attempts;
  }
  if (module == "verification" || module == "feedback") {
    const fs::path folder = campaign.layout.attempt(attempt.branch());
    context.evidence_folder = evidence_folder(campaign.layout, attempt, module);
    for (auto [name, text, most] : {std::tuple{diff_name, &context.diff, 24'000U},
                                    {output_name, &context.evaluation_output, 6'000U}}) {
      *text = fs::exists(folder / name) ? clipped(read_file(folder / name), most) : "";
    }
  }
  const auto state = campaign.journal.state();
  if (state->setup) {
    context.evaluation_command = state->setup->evaluation_command;
  } else if (!launch.evaluation.empty()) {
    context.evaluation_command = evaluator_command(campaign.layout.root / evaluation_name, launch);
  }
  context.budget_left = describe_left(*state, campaign.journal.clock());
  context.best = state->attempt(state->leader).facts();
  if (attempt.proposal) {
    context.parent = state->find(attempt.proposal->parent)->facts();
  }
  if (module == "ideation") {
    context.history = history_for(*state, attempt);
  }
  return context;
}

}  // namespace hame::campaign
