// An experience bank's cards. Each `learn` adds a note to the cards that it has something to say
// of, and changes no file, so two people's banks always merge. A card is the fold of its notes.
#pragma once

#include <hame/git/history.hpp>
#include <hame/stage_types.hpp>

namespace hame::bank {

// What the engine measured, and what was made of it.
struct Evidence {
  std::string kind;  // confirm, weaken, refine or refute
  std::string campaign;
  std::string attempt;
  std::string state;
  std::optional<double> score;
  std::optional<double> parent_score;
  std::string note;
};

struct CardText {
  std::string kind;   // insight or procedure
  std::string scope;  // domain, or harness:NAME
  std::string title;
  std::string when;
  std::string advice;
  bool warns = false;   // it says what not to do
  std::string package;  // a procedure's file, beside the notes
};

struct Note {
  int schema_version = 1;
  std::string at;
  std::optional<CardText> text;  // from now on
  std::vector<Evidence> evidence;
  std::string superseded_by;
};

struct Card {
  std::string id;
  std::vector<CardText> texts;  // the last is the present one
  std::vector<Evidence> evidence;
  std::string superseded_by;
  std::string noted_at;  // by its latest note

  const CardText& text() const { return texts.back(); }

  // From 0 to 1, by how campaigns have voted.
  double reliability() const;

  // candidate, active, cold, retired or superseded
  std::string state() const;
  bool is_served(const std::string& harness) const;
};

using Cards = std::map<std::string, Card>;

// cards/ID/NAME
std::string path_of(const std::string& card, const std::string& name);
bool is_note(const std::string& path);

// A note that cannot be read is passed over, with a line in `problems`.
Cards fold_notes(const git::Files& notes, std::vector<std::string>& problems);

std::string note_json(const Note& note);

// An array. The most reliable come first.
std::string cards_json(const std::vector<Card>& cards);

}  // namespace hame::bank
