#include <set>

#include <fmt/format.h>

#include <hame/archive/package.hpp>
#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/compiler/compiler.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

const hame_pass& pass_named(const Subject& subject, const std::string& name) {
  return subject.services.find<hame_pass>("pass", name, HAME_PASS_INTERFACE);
}

// The stock pipeline with the pass in it: in place of the one that makes what it makes, or else as
// soon as it has what it needs.
std::vector<std::string> pipeline_around(const Subject& subject) {
  const std::string& own = subject.plugin.name;
  std::vector<std::string> passes = stock_passes;
  if (contains(passes, own)) {
    return passes;
  }
  const std::vector<std::string> needs = listed(pass_named(subject, own).needs);
  const std::vector<std::string> makes = listed(pass_named(subject, own).makes);
  std::set<std::string> made{settings_artifact, Event::artifact};
  std::optional<size_t> earliest;
  for (size_t at = 0; at <= passes.size(); ++at) {
    const bool is_ready =
        std::ranges::all_of(needs, [&](const std::string& need) { return made.contains(need); });
    earliest = earliest || !is_ready ? earliest : at;
    for (const std::string& artifact : at < passes.size()
                                           ? listed(pass_named(subject, passes[at]).makes)
                                           : std::vector<std::string>()) {
      if (made.insert(artifact).second && is_ready && contains(makes, artifact)) {
        passes[at] = own;
        return passes;
      }
    }
  }
  if (!earliest) {
    throw Skipped("it needs what no stock pass makes");
  }
  passes.insert(passes.begin() + static_cast<long>(*earliest), own);
  return passes;
}

class Bench {
 public:
  // Its sample has the tool `find_customer` under the name `finder`.
  explicit Bench(const Subject& subject, const std::string& finder = "find_customer")
      : subject_(subject), passes_(pipeline_around(subject)) {
    const std::string log = read_file(install_prefix() / "share/hame/examples/support.jsonl");
    write_file("../sample.jsonl", replaced(log, "find_customer", finder));
    ask_own_verb({"capture", "import", "--capture", finder}, "../sample.jsonl");
    events_ = compiler(passes_).read_capture(finder);
  }

  Artifacts run_up_to_it(bool with_episodes) const {
    return compiler({passes_.begin(), std::ranges::find(passes_, subject_.plugin.name) + 1})
        .run(with_episodes ? events_ : std::vector<Event>(),
             listed(pass_named(subject_, subject_.plugin.name).makes));
  }

  std::string run_whole(const std::string& mask) const {
    return compiler(passes_).package(events_, mask);
  }

 private:
  Compiler compiler(const std::vector<std::string>& passes) const {
    return {subject_.services, {.read_only = {"find_*", "list_*"}, .passes = passes}, table_};
  }

  const Subject& subject_;
  std::vector<std::string> passes_;
  ValueTable table_;
  std::vector<Event> events_;
};

void check_declarations(const Subject& subject) {
  const hame_pass& pass = pass_named(subject, subject.plugin.name);
  expect(pass.run, "`run` is NULL");
  expect(!listed(pass.makes).empty(), "it makes nothing");
  for (const auto* names : {pass.needs, pass.makes}) {
    for (const std::string& name : listed(names)) {
      expect(split(name, "/").size() == 2 && is_digit(name.back()),
             fmt::format("the artifact `{0}` needs a revision, as in `{0}/1`", name));
    }
  }
}

void check_masking(const Subject& subject) {
  const auto learned_with = [&](const std::string& finder) {
    const ValueTable table;
    const Package package =
        unpack_package(Bench(subject, finder).run_whole(std::string(1000, '\0')), table);
    return to_json(to_value(package.procedure)) + to_json(package.habits);
  };
  expect(learned_with("find_customer") == learned_with("find_client"),
         "with every episode masked, two logs give different packages, so estimates would be too "
         "good; learn only from those that `includes` allows");
}

}  // namespace

Checks pass_checks() {
  return {{"it declares its artifacts", check_declarations},
          {"it makes them from a sample, and the same way twice",
           [](const Subject& subject) {
             const Bench bench(subject);
             const Artifacts first = bench.run_up_to_it(true);
             expect(first == bench.run_up_to_it(true),
                    "the same episodes must give the same bytes; look for a clock, a random "
                    "number or padding");
             expect(fs::is_empty("."), "it writes files");
           }},
          {"the stock passes take what it makes",
           [](const Subject& subject) { Bench(subject).run_whole(""); }},
          {"it learns nothing from masked episodes", check_masking},
          {"it works with no episode",
           [](const Subject& subject) { Bench(subject).run_up_to_it(false); }}};
}

}  // namespace hame::plugin
