// Checks and redacts events. Nothing is written, to the inbox or to a spool, that has not passed.
#pragma once

#include <unordered_map>

#include <hame/importer.hpp>
#include <hame/store/fingerprints.hpp>

namespace hame {

class Cleaner {
 public:
  Cleaner(const RedactionRules& rules, std::string key) : redactor_(rules, std::move(key)) {}

  // Fills `cleaned` and returns the episode's name. A secret is replaced in all of these events,
  // and in later ones with the same non-empty `origin`, or the same `prints`.
  std::string clean(std::string_view name, std::string_view origin,
                    std::span<const NewEvent> events, std::vector<NewEvent>& cleaned,
                    Fingerprints* prints = nullptr);

  // Distinct ones, counted once an episode.
  uint64_t secrets_found() const { return secrets_found_; }

 private:
  std::string respell(std::string_view json, std::string_view kind);

  Redactor redactor_;
  ValueTable scratch_;
  std::unordered_map<std::string, Secrets> secrets_by_origin_;
  uint64_t secrets_found_ = 0;
};

}  // namespace hame
