// Canonical events: a line is one event, and the episodes' events may be interleaved.
#pragma once

#include <map>

#include <hame/base/digest.hpp>
#include <hame/importer.hpp>
#include <hame/value.hpp>

namespace hame::jsonl {

class CanonicalEvents {
 public:
  // Throws, with the fix, if the event is malformed or does not match its own hash.
  void add(Value event, std::string_view line);

  // Episodes are handed over whole, so that a secret is known in all of an episode's events.
  void hand_over(const ImportTarget& target) const;

 private:
  struct Episode {
    std::string name;
    std::string origin;
    std::vector<NewEvent> events;
    bool has_finished = false;
  };

  void check_hash(Value event, std::string_view line);

  std::vector<Episode> episodes_;
  std::map<std::string, size_t> latest_;
  Sha256 hasher_;
};

}  // namespace hame::jsonl
