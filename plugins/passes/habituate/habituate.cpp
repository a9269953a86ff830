// Learns the habits: the reads that the agent is going to make anyway, for `package proxy`.
#include <hame/trace/tasks.hpp>
#include <hame/value/json.hpp>

#include "lessons.hpp"

namespace hame::habit {
namespace {

std::vector<std::string> read_only_tools(const PassContext& pass) {
  Habits declared;
  for (const Value glob : pass.json(settings_artifact)["read_only"].items()) {
    declared.read_only.push_back(glob.str());
  }
  std::set<ValueId> seen;
  for (const Call& call : pass.rows<Call>()) {
    if (call.effect == Effect::read && seen.insert(call.tool).second &&
        !declared.is_read(pass.values()[call.tool].text())) {
      declared.read_only.push_back(pass.values()[call.tool].str());
    }
  }
  return declared.read_only;
}

Course make_course(const PassContext& pass) {
  constexpr size_t fewest_to_tell = 6;
  const Corpus corpus = Corpus::of(pass);
  Course course{pass.services(), pass.values()};
  course.fewest_tasks = pass.count_option("min-tasks", course.fewest_tasks);
  course.least_chance = static_cast<double>(pass.count_option("min-percent", 55)) / 100;
  if (course.least_chance > 1) {
    throw UsageError("habituate.min-percent must be at most 100");
  }
  course.prompt_tokens = static_cast<double>(
      pass.count_option("prompt-tokens", static_cast<size_t>(default_prompt_tokens)));
  std::vector<uint32_t> pool = episodes_that(Outcome::succeeded, pass);
  const std::vector<uint32_t> sample = take_sample(pool, pass.count_option("sample", 400), corpus);
  std::vector<uint32_t> tasks = number_tasks(corpus, sample);
  std::map<uint32_t, double> sizes;
  for (const uint32_t task : tasks) {
    ++sizes[task];
  }
  // A team's logs may all be about one test account. No id is ever learned, so each counts apart.
  const bool are_apart = sizes.size() < fewest_to_tell && !sample.empty() &&
                         !corpus.values[corpus.episodes[sample.front()].header]["task"];
  for (uint32_t i = 0; i < sample.size(); ++i) {
    Lesson& lesson = course.lessons.emplace_back(
        script_of(corpus, pass.rows<Companion>(), corpus.episodes[sample[i]]));
    // Habits may make the calls of one turn one by one, so the moments between them matter too.
    for (Line& line : lesson.script) {
      line.is_parallel = false;
    }
    lesson.task = are_apart ? i : tasks[i];
    lesson.credit = are_apart ? 1 : static_cast<float>(1 / std::sqrt(sizes[tasks[i]]));
  }
  return course;
}

struct Habituate {
  static constexpr auto needs = names(Episode::artifact, Call::artifact, Message::artifact,
                                      Companion::artifact, settings_artifact);
  static constexpr auto makes = names(habits_artifact);
  static constexpr auto options = names("sample", "min-tasks", "min-percent", "prompt-tokens");

  static void run(const PassContext& pass) {
    Habits habits{read_only_tools(pass)};
    if (const Course course = make_course(pass);
        course.lessons.size() >= course.fewest_tasks && !habits.read_only.empty()) {
      propose_habits(course, habits);
      add_preconditions(course, habits);
      learn_rules(course, habits);
    }
    pass.write(habits_artifact, to_pretty_json(to_value(habits, pass.values())));
  }
};

}  // namespace
}  // namespace hame::habit

HAME_PASS(hame::habit::Habituate, "habituate",
          "Learn the reads that the agent is going to make anyway");
