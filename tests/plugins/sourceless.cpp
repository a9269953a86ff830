// Replaces `lineage` with one made-up flow, and has no `dump`.
#include <hame/artifacts.hpp>

struct Sourceless {
  static constexpr auto needs = hame::names(hame::Call::artifact);
  static constexpr auto makes = hame::names(hame::Flow::artifact);

  static void run(const hame::PassContext& pass) {
    const hame::Flow flow{
        .call = 1, .argument = pass.values().string("id").id(), .source = hame::Source::user};
    pass.write(std::vector{flow});
  }
};

HAME_PASS(Sourceless, "sourceless", "Trace one argument to the user");
