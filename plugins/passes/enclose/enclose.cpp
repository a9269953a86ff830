// Adds the habits to a package.
#include <hame/archive/package.hpp>
#include <hame/artifacts.hpp>

namespace hame {
namespace {

struct Enclose {
  static constexpr auto needs = names(package_artifact, habits_artifact);
  static constexpr auto makes = names(package_artifact);

  static void run(const PassContext& pass) {
    pass.write(package_artifact,
               with_habits(pass.read(package_artifact), pass.json(habits_artifact)));
  }

  static std::string dump(const PassContext& pass, std::string_view) {
    return dump_package(pass.read(package_artifact));
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Enclose, "enclose", "Add the habits to the package");
