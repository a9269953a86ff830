// Finds secrets in events, and puts keyed placeholders in their place.
#pragma once

#include <map>
#include <memory>

#include <hame/value/table.hpp>

namespace re2 {
class RE2;
}

namespace hame {

// For text that a person wrote where a secret must not go. `name` is its setting's, or "".
bool looks_like_credential(std::string_view name, std::string_view text);

// What the user's config adds to the built-in rules.
struct RedactionRules {
  std::vector<std::string> patterns;  // RE2; with groups, only what they match is secret
  std::vector<std::string> keys;      // names of object members
  std::vector<std::string> paths;     // from the payload: `arguments.card.number`, `result[*].ssn`

  // Reads `capture.redact`, and refuses what it does not understand: a typo would be a leak.
  static RedactionRules from_config(std::string_view config_json);
};

// Each secret's text, with its placeholder.
using Secrets = std::map<std::string, std::string, std::less<>>;

class Redactor {
 public:
  Redactor(const RedactionRules& rules, std::string key);
  ~Redactor();

  // False only if `find` would find nothing. `json` must escape no more than it has to.
  bool may_hold_secret(std::string_view json) const;

  // Unless `by_name`, only the shape of a text tells that it is a secret.
  void find(Value payload, Secrets& secrets, bool by_name = true);

  std::string placeholder(std::string_view secret) const;

  // Replaces the secrets wherever they stand, and not only where they were found.
  static Value redact(Value value, const Secrets& secrets);

 private:
  using Pattern = std::unique_ptr<re2::RE2>;

  void compile_rules();
  void find_in(Value value, Secrets& secrets, bool by_name) const;
  void find_in_text(std::string_view text, Secrets& secrets) const;
  void find_at(Value value, std::span<const std::string> path, Secrets& secrets) const;
  void take_all(Value value, Secrets& secrets) const;
  void take(std::string_view secret, Secrets& secrets) const;

  RedactionRules rules_;
  std::string key_;
  std::vector<Pattern> patterns_;
  std::vector<std::vector<std::string>> paths_;
  Pattern secret_key_;
  Pattern any_pattern_;
  Pattern any_hint_;  // null if the user's rules make every payload suspect
};

}  // namespace hame
