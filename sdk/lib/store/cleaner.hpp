// Checks and redacts events. Nothing is written, to the inbox or to a spool, that has not passed.
#pragma once

#include <unordered_map>

#include <hame/importer.hpp>
#include <hame/store/fingerprints.hpp>

namespace hame {

class Cleaner {
 public:
  Cleaner(const RedactionRules& rules, std::string key) : redactor_(rules, std::move(key)) {}

  // A secret is replaced in the name and all the events, and in later batches with the same
  // `prints`, or else with the same non-empty origin.
  void clean(EventBatch& batch, Fingerprints* prints = nullptr);

  // Distinct ones, counted once an episode.
  uint64_t secrets_found() const { return secrets_found_; }

 private:
  void respell(std::string& json, std::string_view kind);

  Redactor redactor_;
  ValueTable scratch_;
  std::unordered_map<std::string, Secrets> secrets_by_origin_;
  uint64_t secrets_found_ = 0;
};

}  // namespace hame
