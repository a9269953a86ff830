#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>

namespace hame::campaign {

std::string describe_seconds(double seconds) {
  return seconds < 100    ? fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0)
         : seconds < 6000 ? fmt::format("{:.1f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

std::string describe(const Budget& budget) {
  std::vector<std::string> parts;
  for (const Dial& dial : dials) {
    if (const auto& value = budget.*dial.value) {
      parts.push_back(fmt::format("{}={:.12g}", dial.name, *value));
    }
  }
  return fmt::to_string(fmt::join(parts, " "));
}

std::string describe_spent(const State& state) {
  const Budget& budget = state.launch.value().budget;
  const auto of = [](const std::optional<double>& limit, const char* unit = "") {
    return limit ? fmt::format(" of {}{:.12g}", unit, *limit) : "";
  };
  std::string text = fmt::format("{:.1f}{} minutes, {}{} experiments", state.clock / 60,
                                 of(budget.minutes), state.experiments(), of(budget.experiments));
  if (state.usage.tokens() > 0 || budget.tokens) {
    text += fmt::format(", {}{} tokens", state.usage.tokens(), of(budget.tokens));
  }
  if (state.usage.usd || budget.usd) {
    text += fmt::format(", ${:.2f}{}", state.usage.usd.value_or(0), of(budget.usd, "$"));
  }
  return text;
}

std::string describe(const Usage& usage) {
  return usage.tokens() == 0 ? ""
                             : fmt::format("{} tokens{}", usage.tokens(),
                                           usage.usd ? fmt::format(", ${:.2f}", *usage.usd) : "");
}

std::string describe_judgment(const Attempt& attempt) {
  if (attempt.end && attempt.end->judgment) {
    const Judgment& judgment = *attempt.end->judgment;
    return fmt::format("{}{}{}{}", judgment.valid ? "valid" : "not valid",
                       judgment.stop ? ", stop" : "", judgment.feedback.empty() ? "" : ": ",
                       judgment.feedback);
  }
  return attempt.state() == AttemptState::unjudged
             ? "unjudged: the judge ran out of time, failed, or left no {\"valid\": ...} in "
               "$HAME_OUTPUT; so it is never a parent and never delivered"
             : "";
}

std::string describe_solution(const State& state) {
  const Solution& solution = state.solution.value();
  return fmt::format("{}, {}{}{}", solution.branch, solution.score ? state.metric + " " : "",
                     describe(solution.score),
                     solution.branch == state.attempt(0).branch()
                         ? ""
                         : fmt::format(" (the start: {})", describe(solution.start_score)));
}

std::string describe(const Measured& run) {
  return run.failure.empty() ? run.metric + " " + describe(Score{run.score})
                             : "failed: " + describe_failure(run.failure);
}

std::string describe_failure(std::string_view failure) {
  const auto lines = split(trim(failure), "\n");
  return lines.size() < 2 ? one_line(failure, 300)
                          : one_line(lines.front(), 150) + ": " + one_line(lines.back(), 200);
}

std::string describe_state(const Attempt& attempt) {
  const bool is_start = attempt.number == 0 && attempt.state() == AttemptState::accepted;
  return is_start ? "measured" : name_of(attempt.state());
}

std::string describe_line(const State& state, const Attempt& attempt) {
  const AttemptFacts facts = attempt.facts();
  const std::string& why = !facts.failure.empty()                ? facts.failure
                           : facts.state == AttemptState::voided ? facts.verdict->summary
                                                                 : facts.proposal.idea;
  return printable(
      trim(fmt::format("{:<12} {:<10} {:<16} {:<4}  {}", facts.branch, describe_state(attempt),
                       facts.score ? describe(facts.score) : "",
                       attempt.number > 0 && attempt.number == state.best ? "best" : "",
                       facts.failure.empty() ? one_line(why, 60) : describe_failure(why))));
}

std::string describe(const InboxItem& item, const std::string& folder) {
  const Request& request = item.request;
  std::string text = printable(
      fmt::format("Request {} from {}: {}", item.id, item.session, one_line(request.key, 200)));
  for (const auto& [label, part] : {std::pair{"Hit:", request.hit},
                                    {"Tried:", request.tried},
                                    {"Fix:", request.fix},
                                    {"Next:", request.next_steps}}) {
    text += part.empty() ? "" : fmt::format("\n  {:<7}{}", label, printable(one_line(part, 2000)));
  }
  return fmt::format("{}\n  Reply: hame inbox reply {} {} 'TEXT'\n", text,
                     printable(shell_word(folder)), item.id);
}

std::string describe_standing(const State& state, const std::string& folder) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& line) {
    text += fmt::format("{:<11}{}\n", label, printable(one_line(line, 2000)));
  };
  if (state.stop) {
    add("Stopped:", fmt::format("{} ({})", state.stop->message, state.stop->reason));
  }
  add("Spent:", describe_spent(state));
  if (state.is_finished) {
    add("Delivered:", describe_solution(state));
    add("", state.solution->note);
    if (state.solution->holdout) {
      add("Holdout:", describe(*state.solution->holdout));
    }
    add("Files:", folder);
    return text;
  }
  const Attempt& best = state.attempt(state.best);
  add("Best:", fmt::format("{}, {}", best.branch(), describe(best.score())));
  for (const InboxItem& item : state.open_requests()) {
    text += "\n" + describe(item, folder);
  }
  return text;
}

}  // namespace hame::campaign
