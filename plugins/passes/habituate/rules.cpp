// Learns when each habit's read is going to be made before the next write, and whether that pays.
#include <deque>

#include <hame/habit/situation.hpp>

#include "lessons.hpp"
#include "tree.hpp"

namespace hame::habit {
namespace {

double knob(const char* name, double otherwise) {
  const char* v = getenv(name);
  return v ? atof(v) : otherwise;
}

// In tokens: the model turn that a right read saves, or what a wrong one adds to all later turns.
struct Stakes {
  double saving = 0;
  double cost = 0;
};

struct Evidence {
  std::vector<Example> examples;
  std::vector<Stakes> stakes;
};

class Teacher {
 public:
  Teacher(const Course& course, Habits& habits)
      : course_(course), habits_(habits), evidence_(habits.habits.size()) {}

  // Notes every offer at every moment of each episode, as it goes with the rules so far.
  void observe(bool with_rules) {
    for (const Lesson& lesson : course_.lessons) {
      Rehearsal rehearsal(habits_, course_.values, lesson.script, course_.prompt_tokens);
      rehearsal.play([&] {
        note_offers(lesson, rehearsal);
        return with_rules ? choose_reads(habits_, rehearsal.conversation()) : std::vector<Read>();
      });
    }
  }

  void grow_rules() {
    for (size_t i = 0; i < evidence_.size(); ++i) {
      std::vector<Rule>& rules = habits_.habits[i].rules;
      rules.clear();
      for (Learned& leaf : grow_tree(evidence_[i].examples, lexicon_, course_.fewest_tasks)) {
        if (pays(leaf, evidence_[i])) {
          rules.push_back(std::move(leaf.rule));
        }
      }
    }
  }

 private:
  void note_offers(const Lesson& lesson, const Rehearsal& rehearsal) {
    const Conversation& talk = rehearsal.conversation();
    const Marks* situation = nullptr;
    for (size_t i = 0; i < evidence_.size(); ++i) {
      const Habit& habit = habits_.habits[i];
      for (const Offer& offer : offers_of(habit, talk, &lexicon_)) {
        situation = situation
                        ? situation
                        : &situations_.emplace_back(marks_of(describe_situation(talk, &lexicon_)));
        const Line* line = rehearsal.find_read(habit.tool, offer.arguments);
        const auto subject = subjects_.try_emplace(
            {&lesson, offer.arguments.identity(), talk.writes()}, subjects_.size());
        evidence_[i].examples.push_back({lesson.task, subject.first->second,
                                         static_cast<float>(lesson.weight * knob("K_W", 1)),
                                         line != nullptr, marks_of(offer.signs), situation});
        evidence_[i].stakes.push_back(
            {rehearsal.context_tokens(),
             habit.result_tokens * static_cast<double>(rehearsal.turns_left())});
      }
    }
  }

  bool pays(const Learned& leaf, const Evidence& evidence) const {
    const double chance = leaf.rule.chance;
    double net = 0;
    for (const Example* example : leaf.examples) {
      const Stakes& stakes =
          evidence.stakes[static_cast<size_t>(example - evidence.examples.data())];
      net += chance * stakes.saving - (1 - chance) * stakes.cost;
    }
    return chance >= course_.least_chance && leaf.rule.tasks >= course_.fewest_tasks && net > 0;
  }

  const Course& course_;
  Habits& habits_;
  Lexicon lexicon_;
  std::deque<Marks> situations_;
  std::map<std::tuple<const Lesson*, ValueId, size_t>, uint32_t> subjects_;
  std::vector<Evidence> evidence_;
};

}  // namespace

void learn_rules(const Course& course, Habits& habits) {
  Teacher teacher(course, habits);
  teacher.observe(false);
  teacher.grow_rules();
  if (knob("K_ROUNDS", 0) > 0) {
    teacher.observe(true);
    teacher.grow_rules();
  }
  std::erase_if(habits.habits, [](const Habit& habit) { return habit.rules.empty(); });
}

}  // namespace hame::habit
