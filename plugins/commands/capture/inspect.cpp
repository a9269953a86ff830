// Shows what the first passes of the compiler find in a capture.
#include <hame/base/table.hpp>
#include <hame/trace/flows.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

struct Findings {
  Corpus corpus;
  std::span<const Flow> flows;
  std::vector<Value> deterministic;
  std::vector<Value> contested;
  std::vector<Value> recoveries;
  std::vector<Value> residual;

  void add(Value candidate) {
    const std::string_view type = candidate["type"].text();
    const bool is_contested = candidate["status"].text() == "contested";
    (type == "SEMANTIC"   ? residual
     : type == "RECOVERY" ? recoveries
     : is_contested       ? contested
                          : deterministic)
        .push_back(candidate);
  }
};

size_t count_failures(std::span<const Call> calls) {
  return calls.size() - static_cast<size_t>(std::ranges::count(calls, 0U, &Call::error));
}
size_t count_decisions(std::span<const Call> calls) {
  return static_cast<size_t>(std::ranges::count(calls, Effect::decision, &Call::effect));
}
size_t count_exact(std::span<const Flow> flows) {
  return static_cast<size_t>(std::ranges::count(flows, Source::result, &Flow::source));
}

// Written straight to the output, since a large capture has too many episodes to hold twice.
void print_episode(const Episode& episode, const Findings& findings) {
  constexpr std::array successes{"null", "false", "true"};
  const Corpus& corpus = findings.corpus;
  const auto calls = corpus.calls_of(episode);
  const std::span<const Flow> flows = flows_of(episode, findings.flows);
  std::string listed;
  for (const Flow& flow : flows) {
    write_json_string(listed.append(listed.empty() ? R"({"from":)" : R"(,{"from":)"),
                      describe_source(flow, corpus, episode.first_call));
    write_json_string(listed.append(R"(,"to":)"),
                      describe_target(flow, corpus, episode.first_call));
    listed += '}';
  }
  fmt::print(
      R"({{"episode_id":{},"success":{},"tool_calls":{},"retries":{},"semantic_decisions":{},"exact_value_flows":{},"flows":[{}]}})",
      to_json(corpus.values[episode.name]), successes.at(static_cast<size_t>(episode.outcome)),
      calls.size() - count_decisions(calls), count_failures(calls), count_decisions(calls),
      count_exact(flows), listed);
}

void print_document(const std::string& id, const Findings& findings) {
  const Values make = findings.corpus.values;
  const std::string head =
      to_json(make.object({{"capture_id", make.string(id)},
                           {"deterministic_candidates", make.array(findings.deterministic)},
                           {"contested_candidates", make.array(findings.contested)},
                           {"recovery_candidates", make.array(findings.recoveries)},
                           {"residual_candidates", make.array(findings.residual)}}));
  fmt::print("{},\"episodes\":[", head.substr(0, head.size() - 1));
  for (const Episode& episode : findings.corpus.episodes) {
    fmt::print("{}\n", &episode == findings.corpus.episodes.data() ? "" : ",");
    print_episode(episode, findings);
  }
  fmt::print("\n]}}\n");
}

std::string in_words(Value claim) {
  if (claim["source"]) {
    return fmt::format("{}({}) <- {}", claim["target"]["tool"].text(),
                       claim["target"]["argument"].text(), claim["source"].text());
  }
  if (claim["before"]) {
    return fmt::format("{} follows {}", claim["after"].text(), claim["before"].text());
  }
  if (const Value next = claim["recover_with"]) {
    const std::string reaction = next.is_null()                 ? "stop"
                                 : next == claim["on_error_of"] ? "call it again"
                                                                : "call " + next.str();
    return fmt::format("{} fails with \"{}\": {}", claim["on_error_of"].text(),
                       claim["error_class"].text(), reaction);
  }
  return claim["argument"]
             ? fmt::format("{}({}) has no source", claim["tool"].text(), claim["argument"].text())
             : fmt::format("a model decides {}", claim["outputs"].at(0).text());
}

void print_section(const char* title, const std::vector<Value>& candidates) {
  constexpr size_t most_shown = 12;
  if (candidates.empty()) {
    return;
  }
  fmt::print("\n{}\n", title);
  TableRows rows;
  for (const Value candidate : candidates | std::views::take(most_shown)) {
    const Value evidence = candidate["evidence"];
    rows.push_back(
        {candidate["grade"].str(),
         fmt::format("{} of {}", evidence["support"].text(), evidence["applicable"].text()),
         in_words(candidate["claim"])});
  }
  print_table(rows, "  ");
  if (candidates.size() > most_shown) {
    fmt::print("  and {} more, which --json shows\n", candidates.size() - most_shown);
  }
}

void print_summary(const std::string& id, const Findings& findings) {
  const Corpus& corpus = findings.corpus;
  const auto with = [&](Outcome outcome) {
    return std::ranges::count(corpus.episodes, outcome, &Episode::outcome);
  };
  fmt::print("{}: {} ({} successful, {} failed, {} with no outcome)\n", id,
             counted(corpus.episodes.size(), "episode"), with(Outcome::succeeded),
             with(Outcome::failed), with(Outcome::unknown));
  fmt::print("{} ({} failed), {}, {}\n",
             counted(corpus.calls.size() - count_decisions(corpus.calls), "tool call"),
             count_failures(corpus.calls),
             counted(count_exact(findings.flows), "exact value flow"),
             counted(count_decisions(corpus.calls), "recorded model decision"));
  print_section(
      "Deterministic: value flows and orders that hold in every episode where they apply",
      findings.deterministic);
  print_section("Contested: those that hold in some", findings.contested);
  print_section("Retries and fallbacks", findings.recoveries);
  print_section("Residual: left to an input or a model", findings.residual);
}

}  // namespace

void inspect(const Services& services, const std::string& id, const CompilerOptions& options) {
  const ValueTable table;
  auto made =
      run_passes(services, id, options,
                 {Episode::artifact, Call::artifact, Flow::artifact, evidence_artifact}, table);
  Findings findings{
      {table, rows_of<Episode>(made[Episode::artifact]), rows_of<Call>(made[Call::artifact])},
      rows_of<Flow>(made[Flow::artifact])};
  for (const Value candidate : table.parse(made[evidence_artifact]).items()) {
    findings.add(candidate);
  }
  (options.json ? print_document : print_summary)(id, findings);
}

}  // namespace hame::capture
