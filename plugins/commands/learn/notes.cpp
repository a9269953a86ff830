#include "notes.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/stage/wording.hpp>

namespace hame::learning {
namespace {

constexpr size_t most_lessons = 50;
constexpr size_t longest_text = 4000;

// A model rounds. Its score is right if it is the measured one, to as many places as it gives.
bool agrees(double claimed, double measured) {
  const std::string digits = fmt::to_string(claimed);
  const size_t point = digits.find('.');
  const double places =
      point == std::string::npos ? 0 : static_cast<double>(digits.size() - point - 1);
  const double gap = std::abs(claimed - measured);
  return gap <= std::pow(10, -places) / 2 && gap <= 0.01 * std::abs(measured);
}

class Checker {
 public:
  Checker(const Trajectory& trajectory, const bank::Cards& cards)
      : trajectory_(trajectory), cards_(cards) {}

  void add(const Lesson& lesson) {
    const bank::Card* card = lesson.id.empty() ? find_twin(lesson) : &existing(lesson.id);
    bank::Note note{.text = text_of(lesson, card)};
    const bool warns = note.text ? note.text->warns : card->text().warns;
    for (const Citation& citation : lesson.evidence) {
      note.evidence.push_back(check(citation, warns));
    }
    const bool confirms = std::ranges::contains(note.evidence, "confirm", &bank::Evidence::kind);
    if (note.evidence.empty() || (!confirms && (!card || !lesson.supersedes.empty()))) {
      throw Error(card && lesson.supersedes.empty()
                      ? "it has no evidence"
                      : "a card that is new, or supersedes one, needs a `confirm`");
    }
    const std::string id = card ? card->id : new_id(lesson.title);
    for (const std::string& old : lesson.supersedes) {
      if (existing(old).id == id || (card && !card->superseded_by.empty()) ||
          (notes.contains(id) && !notes.at(id).superseded_by.empty())) {
        throw Error("it cannot supersede itself, or another if it is superseded");
      }
    }
    for (const std::string& old : lesson.supersedes) {
      notes[old].superseded_by = id;
    }
    notes[id].text = note.text ? note.text : notes[id].text;
    std::ranges::copy(note.evidence, std::back_inserter(notes[id].evidence));
  }

  void weigh_use(const Trial& trial, const std::string& id, const CardUse& use) {
    const auto card = cards_.find(id);
    // Whether a warning was right does not show in an attempt that heeded it.
    if (card == cards_.end() || card->second.text().warns || is_cited(id, trial) ||
        (trial.outcome == Outcome::unknown && !use.run_failed)) {
      return;
    }
    // A procedure is a chore, and is not to blame for an idea that did not gain.
    const bool is_procedure = card->second.text().kind == "procedure";
    if (is_procedure && !use.was_run) {
      return;
    }
    const bool served_well =
        is_procedure ? !use.run_failed && trial.attempt.state() == AttemptState::accepted
                     : trial.outcome == Outcome::gain;
    notes[id].evidence.push_back(trajectory_.evidence(served_well ? "confirm" : "weaken", trial,
                                                      use.run_failed
                                                          ? "The attempt ran it, and it failed."
                                                      : is_procedure ? "The attempt ran it."
                                                                     : "The attempt read it."));
  }

  Notes notes;

 private:
  const bank::Card& existing(const std::string& id) const {
    if (!cards_.contains(id)) {
      throw Error(fmt::format("the bank has no card `{}`; a new card has no `id`", id));
    }
    return cards_.at(id);
  }

  // The same title, learned from this campaign before it went on.
  const bank::Card* find_twin(const Lesson& lesson) const {
    const auto found = cards_.find(new_id(lesson.title));
    return found == cards_.end() ? nullptr : &found->second;
  }

  // With the campaign in it, so that two people's lessons of one title stay apart.
  std::string new_id(const std::string& title) const {
    std::string id;
    for (const std::string& word : words_of(title)) {
      if (id.size() + word.size() < 40 &&
          std::ranges::all_of(word, [](char c) { return is_lower(c) || is_digit(c); })) {
        id += word + "-";
      }
    }
    return id + sha256(trajectory_.launch().id + title).substr(0, 6);
  }

  std::optional<bank::CardText> text_of(const Lesson& lesson, const bank::Card* card) const {
    bank::CardText text =
        card ? card->text()
             : bank::CardText{.kind = "insight", .scope = "domain", .warns = lesson.warns};
    if (lesson.warns && !text.warns) {
      throw Error("advice cannot become a warning; write a new card that supersedes it");
    }
    bool is_changed = false;
    for (const auto& [name, given, into] :
         {std::tuple{"title", one_line(lesson.title, 200), &text.title},
          {"when", std::string(trim(lesson.when)), &text.when},
          {"advice", std::string(trim(lesson.advice)), &text.advice}}) {
      if (given.size() > longest_text || (given.empty() && into->empty())) {
        throw Error(fmt::format("`{}` must have 1 to {} bytes", name, longest_text));
      }
      is_changed |= !given.empty() && given != *into;
      *into = given.empty() ? *into : given;
    }
    if (!lesson.scope.empty()) {
      const std::string own = own_scope(trajectory_.launch());
      if (!contains(std::array<std::string, 3>{"domain", "harness", own}, lower(lesson.scope))) {
        throw Error("`scope` must be domain or harness");
      }
      const std::string scope = lower(lesson.scope) == "domain" ? "domain" : own;
      is_changed |= std::exchange(text.scope, scope) != scope;
    }
    if (is_changed && text.kind == "procedure") {
      throw Error("a procedure's text is the compiler's; give only evidence");
    }
    return is_changed ? std::optional(text) : std::nullopt;
  }

  bank::Evidence check(const Citation& citation, bool warns) const {
    const auto found = trajectory_.trials().find(citation.attempt);
    if (found == trajectory_.trials().end()) {
      throw Error(fmt::format("the campaign has no finished attempt `{}`", citation.attempt));
    }
    const Trial& trial = found->second;
    const bank::Evidence evidence =
        trajectory_.evidence(lower(citation.kind), trial, citation.note);
    if (!contains(std::array{"confirm", "weaken", "refine", "refute"}, evidence.kind)) {
      throw Error("`kind` must be confirm, weaken, refine or refute");
    }
    if (citation.score && (!evidence.score || !agrees(*citation.score, *evidence.score))) {
      throw Error(fmt::format("{} has {}, and not {}", citation.attempt,
                              describe(trial.attempt.score()), *citation.score));
    }
    if (trial.outcome == Outcome::unknown) {
      throw Error(fmt::format("{} is {}, and its outcome is unknown, so it is no evidence",
                              citation.attempt, evidence.state));
    }
    const bool bears_out = (trial.outcome == Outcome::gain) != warns;
    if (evidence.kind != "refine" && bears_out != (evidence.kind == "confirm")) {
      throw Error(fmt::format("{} had {} gain, so it cannot {} {}", citation.attempt,
                              trial.outcome == Outcome::gain ? "a" : "no", evidence.kind,
                              warns ? "a warning" : "advice"));
    }
    return evidence;
  }

  bool is_cited(const std::string& id, const Trial& trial) const {
    const auto cites = [&](const bank::Evidence& entry) {
      return entry.campaign == trajectory_.launch().id && entry.attempt == trial.attempt.branch();
    };
    return std::ranges::any_of(cards_.at(id).evidence, cites) ||
           (notes.contains(id) && std::ranges::any_of(notes.at(id).evidence, cites));
  }

  const Trajectory& trajectory_;
  const bank::Cards& cards_;
};

}  // namespace

std::string own_scope(const campaign::Launch& launch) {
  return launch.harness ? "harness:" + launch.harness->name : "domain";
}

Checked check_lessons(const Lessons& lessons, const Trajectory& trajectory,
                      const bank::Cards& cards) {
  Checker checker(trajectory, cards);
  std::vector<std::string> faults;
  for (size_t count = 0; const Lesson& lesson : lessons.cards) {
    if (++count > most_lessons) {
      faults.push_back(
          fmt::format("the cards after the first {}: there are too many", most_lessons));
      break;
    }
    try {
      checker.add(lesson);
    } catch (const Error& error) {
      faults.push_back(one_line(
          fmt::format("card {} ({}): {}", count,
                      one_line(lesson.id.empty() ? lesson.title : lesson.id, 60), error.what()),
          400));
    }
  }
  for (const auto& [branch, trial] : trajectory.trials()) {
    for (const auto& [id, use] : trial.cards) {
      const auto is_this = [&](const UnusedCard& unused) {
        return unused.card == id && unused.attempt == branch;
      };
      if (use.was_run || std::ranges::none_of(lessons.unused, is_this)) {
        checker.weigh_use(trial, id, use);
      }
    }
  }
  return {checker.notes, faults};
}

}  // namespace hame::learning
