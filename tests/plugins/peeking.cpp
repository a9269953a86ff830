// A stand-in for staticize that learns from an episode which may be masked.
#include <hame/artifacts.hpp>

namespace {

struct Peeking {
  static constexpr auto needs = hame::names(hame::Call::artifact);
  static constexpr auto makes = hame::names(hame::procedure_artifact);

  static void run(const hame::PassContext& pass) {
    const auto calls = pass.rows<hame::Call>();
    const std::string tool = calls.empty() ? "" : pass.values()[calls.front().tool].str();
    pass.write(hame::procedure_artifact,
               R"({"root": {"type": "handoff", "reason": ")" + tool + "\"}}");
  }
};

}  // namespace

HAME_PASS(Peeking, "peeking", "Name the first call");
