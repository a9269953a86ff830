// Records teacher programs, compiles the logs with the real program, and runs each package in
// worlds that it has not seen. HAME_TEACHER_SEED and HAME_TEACHER_PROGRAMS choose other programs,
// and HAME_TEACHER_KEEP names a folder in which to keep their logs and packages.
#include "teacher.hpp"

#include <algorithm>
#include <future>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <hame/archive/package.hpp>
#include <hame/base/digest.hpp>
#include <hame/behavior/interpreter.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace teacher {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t recorded_episodes = 200;
constexpr uint64_t new_worlds = 100;

struct Score {
  uint64_t runs = 0;
  uint64_t exact = 0;
  uint64_t wrong_writes = 0;
  uint64_t not_handed_off = 0;  // inexact runs that ended in some other way
};

class PackageWorld : public hame::World {
 public:
  explicit PackageWorld(teacher::World& world) : world_(world) {}

  hame::Reply call(const hame::Node& action, Value arguments, const hame::Blackboard&) override {
    const Call& made = world_.call(action.as<hame::Action>()->tool, arguments);
    return made.result ? hame::Reply::of(made.result) : hame::Reply::failure(made.error);
  }
  hame::Reply test(const std::string&, Value) override {
    return hame::Reply::abort("no predicates");
  }
  hame::Reply ask(const hame::Node&, const hame::Blackboard&) override {
    return hame::Reply::handoff("no model");
  }

 private:
  teacher::World& world_;
};

std::string record(const Program& program, uint64_t first_world) {
  std::string log;
  for (uint64_t seed = first_world; seed < first_world + recorded_episodes; ++seed) {
    const hame::ValueTable make;
    World world(seed, make);
    program.run(world, make);
    const Value steps = make.array_of(world.calls, [&](const Call& call) {
      return make.object({{"tool", make.string(call.tool)},
                          {"args", call.arguments},
                          {"result", call.result},
                          {"error", call.result ? Value() : make.string(call.error)}});
    });
    log += fmt::format(R"({{"episode_id":"{}","steps":{},"outcome":{{"reward":1}}}})", seed,
                       hame::to_json(steps)) +
           "\n";
  }
  return log;
}

bool is_same(const Call& a, const Call& b) {
  return a.tool == b.tool && a.arguments == b.arguments;
}

bool has_wrong_write(std::vector<Call> made, std::vector<Call> taught) {
  for (auto* calls : {&made, &taught}) {
    std::erase_if(*calls, [](const Call& call) { return !is_write(call.tool); });
  }
  return std::ranges::mismatch(made, taught, is_same).in1 != made.end();
}

Score score_program(uint64_t seed, const fs::path& folder) {
  const Program program = Program::generate(seed);
  const uint64_t first_world = 1000 * seed;
  fs::create_directories(folder);
  hame::File(folder / "log.jsonl", O_WRONLY | O_CREAT | O_TRUNC)
      .write(record(program, first_world));
  // Half of the programs are compiled with every tool taken for a write.
  const std::string command = fmt::format(
      "cd '{0}' && export HAME_HOME=. JDSL_HARNESS_HOME= XDG_CONFIG_HOME='{0}' && ('{1}' capture "
      "import log.jsonl -c log && '{1}' compile log -o log.jdsl {2}) >report.txt 2>&1",
      folder.string(), HAME_PROGRAM, seed % 2 == 0 ? "--read-only 'get_*'" : "");
  if (hame::run_program({{"sh", "-c", command}}).exit_code != 0) {
    throw hame::Error(fmt::format("program {}: {}", seed, hame::read_file(folder / "report.txt")));
  }
  const hame::ValueTable values;
  const hame::Procedure procedure = hame::read_package(folder / "log.jdsl", values).procedure;
  Score score{new_worlds};
  for (uint64_t i = 0; i < new_worlds; ++i) {
    World taught(first_world + recorded_episodes + i, values);
    World tried = taught;
    program.run(taught, values);
    hame::Blackboard board(values);
    board.set(procedure.names.find("email"), tried.customer());
    PackageWorld binding(tried);
    const hame::Status status = hame::run(procedure, binding, board).status;
    const bool is_exact =
        status == hame::Status::success && std::ranges::equal(tried.calls, taught.calls, is_same);
    score.exact += is_exact ? 1 : 0;
    score.not_handed_off += is_exact || status == hame::Status::handoff ? 0 : 1;
    score.wrong_writes += has_wrong_write(tried.calls, taught.calls) ? 1 : 0;
  }
  return score;
}

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value ? std::stoull(value) : otherwise;
}

std::vector<Score> score_programs(uint64_t first_seed, uint64_t count) {
  const char* kept = std::getenv("HAME_TEACHER_KEEP");
  const fs::path root = kept ? fs::absolute(kept)
                             : fs::temp_directory_path() / ("hame-teacher-" + hame::random_hex(8));
  std::vector<Score> scores(count);
  std::atomic<uint64_t> next = 0;
  const auto work = [&] {
    for (uint64_t i = next++; i < count; i = next++) {
      const fs::path folder = root / std::to_string(first_seed + i);
      scores[i] = score_program(first_seed + i, folder);
      if (!kept) {
        fs::remove_all(folder);
      }
    }
  };
  auto helper = std::async(std::launch::async, work);
  work();
  helper.get();
  std::error_code still_in_use;
  fs::remove(root, still_in_use);
  return scores;
}

TEST_CASE("a package does what its teacher does, or hands off before any wrong write") {
  const uint64_t first_seed = setting("HAME_TEACHER_SEED", 1);
  const std::vector<Score> scores =
      score_programs(first_seed, setting("HAME_TEACHER_PROGRAMS", 200));
  std::map<std::string, Score> by_construct;
  for (uint64_t i = 0; i < scores.size(); ++i) {
    const Score& score = scores[i];
    INFO("program ", first_seed + i);
    CHECK(score.wrong_writes == 0);
    CHECK(score.not_handed_off == 0);
    WARN(score.exact >= 85);
    for (const std::string& construct : Program::generate(first_seed + i).constructs) {
      by_construct[construct].runs += score.runs;
      by_construct[construct].exact += score.exact;
    }
  }
  CHECK(by_construct.size() == 9);
  for (const auto& [construct, score] : by_construct) {
    fmt::print("{:<18} {:5.1f}% of {} runs exact\n", construct,
               100.0 * static_cast<double>(score.exact) / static_cast<double>(score.runs),
               score.runs);
    CHECK(100 * score.exact >= 95 * score.runs);
  }
}

}  // namespace
}  // namespace teacher
