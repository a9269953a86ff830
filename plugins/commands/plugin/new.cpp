// `hame plugin new`: one of the SDK's examples, under another name.
#include <array>

#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/base/form.hpp>
#include <hame/base/text.hpp>

#include "verbs.hpp"

namespace hame::plugin {
namespace {

constexpr const char* project_form =
#include "project.form.inc"
    ;

constexpr std::array kinds{"command", "pass", "importer", "model", "host", "stage", "runner"};

}  // namespace

void write_new(const std::string& kind, const std::string& name, bool in_c) {
  if (!contains(kinds, kind) || (in_c && kind != "command")) {
    throw UsageError(
        fmt::format("KIND is one of {}; and with --c, command", fmt::join(kinds, ", ")));
  }
  const auto is_allowed = [](char c) {
    return is_lower(c) || is_digit(c) || c == '-' || c == '_';
  };
  if (name.empty() || !is_lower(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    throw UsageError("NAME starts with a lower-case letter, and has only those, digits, - and _");
  }
  // The new one's own test needs the stock verbs and runners.
  if ((kind == "command" || kind == "runner") &&
      fs::exists(install_prefix() / "lib/hame/plugins" / (kind + "-" + name + ".so"))) {
    throw UsageError(fmt::format("a stock {} is named {}; choose another name", kind, name));
  }
  if (fs::exists(name) && !(fs::is_directory(name) && fs::is_empty(name))) {
    throw Error(
        fmt::format("{} is there already; choose another name, or another directory", name));
  }
  const fs::path example =
      install_prefix() / "share/hame/sdk-examples" / (in_c ? "plain-c" : kind);
  const std::string source = name + (in_c ? ".c" : ".cpp");
  const auto renamed = [&](const char* file) {
    return replaced(read_file(example / file), "\"example\"", "\"" + name + "\"");
  };
  write_file(name / fs::path(source), renamed(in_c ? "example.c" : "example.cpp"));
  write_file(name / fs::path("test.sh"), renamed("test.sh"));
  write_file(
      name / fs::path("CMakeLists.txt"),
      fill_form(project_form,
                {{"name", name},
                 {"kind", kind},
                 {"source", source},
                 {"language", in_c ? "C" : "CXX"},
                 {"link", kind == "pass" || kind == "importer" ? " LINK hame::value" : ""}}));
  fmt::print(
      "Wrote {0}/{1}. To build {0}/build/{2}-{0}.so, and test it:\n  cmake -S {0} -B {0}/build "
      "-DCMAKE_PREFIX_PATH={3}\n"
      "  cmake --build {0}/build\n  ctest --test-dir {0}/build --output-on-failure\n",
      name, source, kind, shell_word(install_prefix().native()));
}

}  // namespace hame::plugin
