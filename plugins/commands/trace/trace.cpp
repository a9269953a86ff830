// `hame trace`
#include <fmt/format.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/reader.hpp>

namespace hame::campaign {
namespace {

constexpr const char* summary = "List a campaign's attempts";

void print_attempt(const Attempt& attempt, size_t most) {
  const AttemptFacts facts = attempt.facts();
  const Proposal& proposal = facts.proposal;
  fmt::print("{}\n", printable(trim(fmt::format(
                         "{:<12} {:<10} {:<16} {}", facts.branch, describe_state(attempt),
                         describe(facts.score),
                         proposal.parent.empty() ? "" : proposal.move + " " + proposal.parent))));
  for (const auto& [label, text] :
       {std::pair{"idea", proposal.idea},
        {"failure", most == SIZE_MAX ? facts.failure : describe_failure(facts.failure)},
        {"verdict", facts.verdict ? describe(*facts.verdict) : ""},
        {"judge", describe_judgment(attempt)},
        {"cost", describe(attempt.usage)}}) {
    if (!text.empty()) {
      fmt::print("  {:<9}{}\n", label, printable(one_line(text, most)));
    }
  }
}

struct TraceCommand {
  static int run(const Services&, Arguments arguments) {
    CLI::App app(summary, "hame trace");
    std::string folder = ".";
    bool full = false;
    bool json = false;
    app.add_option("DIR", folder, "The campaign (.)");
    app.add_flag("--full", full, "Do not shorten ideas, failures and feedback");
    add_json_flag(app, json);
    app.callback([&] {
      const CampaignReader reader(folder);
      if (json) {
        fmt::print("{}", trace_json(reader.state(), reader.condition()));
        return;
      }
      for (const Attempt& attempt : reader.state().attempts) {
        print_attempt(attempt, full ? SIZE_MAX : 360);
      }
      fmt::print("\n{:<11}{}\n{}", "State:", reader.condition(),
                 describe_standing(reader.state(), reader.layout().root));
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::campaign

HAME_COMMAND(hame::campaign::TraceCommand, "trace", hame::campaign::summary);
