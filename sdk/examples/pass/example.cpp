// A replacement for the pass `staticize`, which learns the procedure. This one keeps the calls
// that most successful episodes open with, arguments and all, and then hands off.
//
//   hame compile CAPTURE --plugin FILE --replace staticize=NAME
#include <map>

#include <hame/artifacts.hpp>
#include <hame/value/json.hpp>

namespace {

using hame::Value;

Value action_for(const hame::Call& call, hame::Values make) {
  std::vector<hame::Values::Field> arguments;
  for (const auto [name, value] : make[call.arguments].members()) {
    arguments.emplace_back(name.text(), make.object({{"const", value}}));
  }
  return make.object({{"type", make.string("action")},
                      {"tool", make[call.tool]},
                      {"arguments", make.object(arguments)}});
}

struct Opening {
  static constexpr auto needs =
      hame::names(hame::Episode::artifact, hame::Call::artifact, hame::Message::artifact);
  static constexpr auto makes = hame::names(hame::procedure_artifact);
  static constexpr auto options = hame::names("percent");

  static void run(const hame::PassContext& pass) {
    const hame::Corpus corpus = hame::Corpus::of(pass);
    const hame::Values make = pass.values();
    // These leave out the episodes that cross-validation has masked.
    const std::vector<uint32_t> episodes = hame::episodes_that(hame::Outcome::succeeded, pass);
    const size_t percent = pass.count_option("percent", 100);

    std::vector<Value> steps;
    for (size_t place = 0; place == steps.size(); ++place) {
      std::map<hame::ValueId, size_t> votes;
      for (const uint32_t episode : episodes) {
        const auto calls = corpus.calls_of(corpus.episodes[episode]);
        const Value step = place < calls.size() ? action_for(calls[place], make) : Value();
        // Equal values have one identity, so comparing them costs nothing.
        if (step && 100 * ++votes[step.identity()] >= percent * episodes.size()) {
          steps.push_back(step);
          break;
        }
      }
    }
    steps.push_back(make.parse(R"({"type": "handoff", "reason": "the episodes part here"})"));
    const Value root =
        make.object({{"type", make.string("sequence")}, {"children", make.array(steps)}});
    pass.write(hame::procedure_artifact, hame::to_json(make.object({{"root", root}})));
  }
};

}  // namespace

HAME_PASS(Opening, "example", "Keep the calls that episodes open with");
