// Learns when each habit's read is going to be made before the next write, and whether that pays.
#include <deque>

#include <hame/habit/situation.hpp>

#include "lessons.hpp"
#include "scorecard.hpp"
#include "tree.hpp"

namespace hame::habit {
namespace {

// A rule that is less sure is left to the scorecard, which weighs more signs than a rule can hold.
constexpr double sure_chance = 0.85;

// A count over a few tasks is rough, so a scorecard may fall this far short of its own chances.
constexpr double leeway = 0.1;

// Long episodes with large results have signs by the million, so only some of them are played, in
// part.
constexpr size_t most_signs = 20'000'000;
constexpr size_t most_signs_of_lesson = most_signs / 40;

struct Observed {
  std::vector<Example> examples;
  double saving = 0;  // in tokens, over the right ones: the turns that they would spare
  double cost = 0;    // and what they would have added to all later turns, had they been wrong
};

class Observer {
 public:
  Observer(const Course& course, const Habits& habits)
      : observed(habits.habits.size()), habits_(habits) {
    for (const Lesson& lesson : course.lessons) {
      if (signs_ > most_signs) {
        break;
      }
      const size_t enough = signs_ + most_signs_of_lesson;
      Rehearsal rehearsal(habits, course.values, lesson.script, course.prompt_tokens);
      size_t moments = 0;
      rehearsal.play([&] {
        if (++moments <= most_lines && signs_ < enough) {
          note_offers(lesson, rehearsal);
        }
        return std::vector<Read>();
      });
    }
  }

  Lexicon lexicon;
  std::vector<Observed> observed;

 private:
  Marks marks(const Signs& signs) {
    signs_ += signs.entries().size();
    return marks_of(signs);
  }

  void note_offers(const Lesson& lesson, const Rehearsal& rehearsal) {
    const Conversation& talk = rehearsal.conversation();
    const Marks* situation = nullptr;
    for (size_t i = 0; i < observed.size(); ++i) {
      const Habit& habit = habits_.habits[i];
      for (const Offer& offer : offers_of(habit, talk, &lexicon)) {
        if (!situation) {
          situation = &situations_.emplace_back(marks(describe_situation(talk, &lexicon)));
        }
        const bool is_right = rehearsal.find_read(habit.tool, offer.arguments) != nullptr;
        const auto [subject, is_new] = subjects_.try_emplace(
            {&lesson, i, offer.arguments.identity(), talk.writes()}, subjects_.size());
        observed[i].examples.push_back({lesson.task, subject->second, lesson.credit, is_right,
                                        marks(offer.signs), situation});
        if (is_right && is_new) {
          observed[i].saving += rehearsal.context_tokens();
          observed[i].cost += habit.result_tokens * static_cast<double>(rehearsal.turns_left());
        }
      }
    }
  }

  const Habits& habits_;
  size_t signs_ = 0;
  std::deque<Marks> situations_;
  std::map<std::tuple<const Lesson*, size_t, ValueId, size_t>, uint32_t> subjects_;
};

void learn(const Course& course, const Lexicon& lexicon, const Observed& observed, Habit& habit) {
  const double breaks_even = observed.cost / std::max(observed.cost + observed.saving, 1.0);
  const double least_chance = std::max(course.least_chance, breaks_even);
  const Examples all = pointers_to(observed.examples);
  Examples undecided;
  for (Learned& leaf : grow_tree(all, lexicon, course.fewest_tasks)) {
    const Evidence& evidence = leaf.rule.evidence;
    const bool was_never_wrong = evidence.right == evidence.tried;
    if (evidence.tasks >= course.fewest_tasks && evidence.chance >= least_chance &&
        (evidence.chance >= sure_chance || was_never_wrong)) {
      habit.rules.push_back(std::move(leaf.rule));
    } else {
      undecided.insert(undecided.end(), leaf.examples.begin(), leaf.examples.end());
    }
  }
  // It learns from all examples, and is scored on those that it will decide.
  if (weigh(undecided).tasks >= course.fewest_tasks) {
    habit.scorecard =
        learn_scorecard(all, undecided, lexicon, course.fewest_tasks,
                        {least_chance, std::max(least_chance - leeway, breaks_even)});
  }
}

}  // namespace

void learn_rules(const Course& course, Habits& habits) {
  const Observer observer(course, habits);
  for (size_t i = 0; i < habits.habits.size(); ++i) {
    course.services.stop_if_cancelled();
    learn(course, observer.lexicon, observer.observed[i], habits.habits[i]);
  }
  std::erase_if(habits.habits, [](const Habit& habit) {
    return habit.rules.empty() && !habit.scorecard.is_used();
  });
}

}  // namespace hame::habit
