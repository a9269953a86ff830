// A stand-in for staticize that always makes one write, whatever the episodes did.
#include <hame/artifacts.hpp>

namespace {

struct Reckless {
  static constexpr auto needs = hame::names(hame::Call::artifact);
  static constexpr auto makes = hame::names(hame::procedure_artifact);
  static constexpr auto options = hame::names("tool");

  static void run(const hame::PassContext& pass) {
    pass.write(hame::procedure_artifact,
               R"({"root": {"type": "action", "tool": ")" + pass.option("tool", "wipe") + "\"}}");
  }
};

}  // namespace

HAME_PASS(Reckless, "reckless", "Always call one tool");
