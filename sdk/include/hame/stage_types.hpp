// What the campaign engine and a stage tell each other.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hame {

struct Score {
  double mean = 0;
  std::optional<double> standard_error;  // nothing after one run
  size_t runs = 0;
};

struct Proposal {
  std::string parent;  // a branch that `can_be_parent`
  std::string move;    // a label, such as improve, repair or explore
  std::string idea;
};

struct Breach {
  std::string rule;
  std::string evidence;
};

struct Verdict {
  std::string verdict;  // valid, void or unverified
  std::string summary;
  std::vector<Breach> findings;
};

struct Judgment {
  bool valid = false;
  bool stop = false;  // the campaign has done what it can
  std::string feedback;
};

enum class AttemptState {
  running,
  waiting,
  failed,
  rejected,
  voided,
  unverified,
  unjudged,
  accepted
};

struct AttemptFacts {
  std::string branch;
  AttemptState state = AttemptState::running;
  bool can_be_parent = false;
  Proposal proposal;
  std::optional<Score> score;
  std::string failure;
  std::optional<Verdict> verdict;
  std::optional<Judgment> judgment;
};

struct StageAnswer {
  std::string text;                 // the agent's final answer
  std::optional<std::string> file;  // what it left in HAME_OUTPUT
  std::string failure;              // "" unless the session failed
  bool out_of_time = false;         // it was cut at its deadline, or there was no time to start it
};

struct Citation {
  std::string kind;  // confirm, weaken, refine or refute
  std::string attempt;
  std::optional<double> score;
  std::string note;
};

// A new card, or with `id` more for one of the bank's, whose text then stays where none is given.
struct Lesson {
  std::string id;
  std::string title;
  std::string when;
  std::string advice;
  bool warns = false;
  std::string scope;  // domain or harness
  std::vector<std::string> supersedes;
  std::vector<Citation> evidence;
};

// The attempt read the card, and did not follow it.
struct UnusedCard {
  std::string card;
  std::string attempt;
};

struct Lessons {
  std::vector<Lesson> cards;
  std::vector<UnusedCard> unused;
};

struct Destination {
  std::string name;          // of the target
  std::string instructions;  // its skill's text
  std::map<std::string, std::string> options;
  std::vector<std::string> variables;  // only their names
};

struct StageContext {
  std::string module;
  uint32_t seed = 0;  // the same for an attempt's module, after a resume too
  std::string objective;
  std::string measured_by;
  std::string target;
  bool maximize = false;
  std::string evaluation_command;  // "" while setup has yet to build the evaluator
  bool has_guidance = false;       // the harness has content for this module
  std::string budget_left;         // in words
  int tries = 2;                   // how many sessions a verdict or a judgment may take

  AttemptFacts attempt;  // the one at hand
  std::optional<AttemptFacts> parent;
  AttemptFacts best;  // the best that can be a parent; ideation's sessions start from it

  // For ideation: the start, the 20 best attempts and the latest 80, oldest first.
  std::vector<AttemptFacts> history;

  // For verification and feedback: a folder with diff.patch and evaluation_output.txt, and as
  // much of each as fits a prompt.
  std::string evidence_folder;
  std::string diff;
  std::string evaluation_output;

  // For learning and deployment: what the engine found wrong with the stage's last result. The
  // stage may ask for another session, or give that result again.
  std::string objection;
  std::optional<Destination> destination;

  std::string output;  // the next session's HAME_OUTPUT
  std::vector<StageAnswer> answers;
};

// With a prompt it asks for a session. Otherwise the rest is the module's result.
struct StageStep {
  std::string prompt;

  // Of setup, it fails the build. Of ideation or implementation, it fails the attempt.
  std::string failure;

  // What is wrong with the last answer. It fails the build, and a resume asks again.
  std::string malformed;

  std::string statement;             // setup
  std::optional<Proposal> proposal;  // ideation
  std::optional<Verdict> verdict;    // verification; nothing if there is nothing to verify
  std::optional<Judgment> judgment;  // feedback; nothing leaves the attempt unjudged
  std::optional<Lessons> lessons;    // learning
  std::string call;  // deployment: the request, as JSON, with which the engine proves the service
};

}  // namespace hame
