#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/trace/placeholder.hpp>
#include <hame/trace/secrets.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// Keys that are known by their shape. None holds a character that JSON escapes, apart from the
// body of a private key, so each can also be looked for in JSON text.
constexpr std::array key_shapes = {
    R"(sk-[A-Za-z0-9_-]{20,})",
    R"([sr]k_(?:live|test)_[A-Za-z0-9]{12,})",
    R"((?:whsec|gsk|hf|npm|gh[pousr]|shpat|dop_v1)_[A-Za-z0-9]{24,})",
    R"((?:github_pat_|glpat-|pypi-AgE|xai-|ya29\.)[A-Za-z0-9_-]{20,})",
    R"((?:AKIA|ASIA)[A-Z0-9]{16})",
    R"(AIza[A-Za-z0-9_-]{30,})",
    R"((?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,})",
    R"(hooks\.slack\.com/services/[A-Za-z0-9/]{20,})",
    R"(SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
    R"(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
};

constexpr const char* private_key_start = R"(-----BEGIN [A-Z ]*PRIVATE KEY)";
constexpr const char* bearer = R"([Bb]earer ([A-Za-z0-9._~+/=-]{16,}))";
constexpr const char* url_password = R"(://[^\s:/@]*:([^\s@/]+)@)";

// How the name of a secret ends. A bare `key` is left out, and `token` counts only alone or after
// the words here, because `page_token` and `idempotency_key` are ordinary data.
constexpr const char* secret_name =
    R"((?:pass(?:word|wd|phrase)|secret|credentials?|authorization|cookie|)"
    R"((?:api|access|secret|private|signing|encryption|account)[_ -]?key|)"
    R"((?:access|refresh|auth|api|id|session|bearer|bot|oauth|secret|github|gh|npm|hf|slack))"
    R"([_-]?token))";

// A shorter secret is replaced only as a whole word, and a very short one only as a whole value.
constexpr size_t distinctive_length = 8;
constexpr size_t word_length = 4;

std::unique_ptr<RE2> compile(const std::string& pattern) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(int64_t{64} << 20);
  auto compiled = std::make_unique<RE2>(pattern, options);
  if (!compiled->ok()) {
    throw Error(fmt::format(
        "the config's capture.redact.patterns has '{}', which is not an RE2 pattern: {}", pattern,
        compiled->error()));
  }
  return compiled;
}

std::string any_of(const std::vector<std::string>& patterns) {
  return fmt::format("(?:{})", fmt::join(patterns, ")|(?:"));
}

std::string any_shape() {
  return any_of({key_shapes.begin(), key_shapes.end()});
}

std::vector<std::string> built_in_patterns() {
  return {
      fmt::format(R"((?:^|[^A-Za-z0-9]|\\[nrt])({}))", any_shape()),
      fmt::format(R"((?s){}.*?(?:-----END [A-Z ]*-----|$))", private_key_start),
      bearer,
      url_password,
      R"((?i)authorization["']?: *["']?(?:basic|token) +([A-Za-z0-9._~+/=-]{8,}))",
      // An assignment in a command, a URL or a config file. After a colon, prose must not match.
      fmt::format(
          R"re((?i)(?:{}|\btoken)(?:["']? *[:=] *(?:"([^"\s]{{4,}})"|'([^'\s]{{4,}})')|)re"
          R"re(=([^\s"'&;,$]{{4,}})|: *([^\s"',;]*[0-9][^\s"',;]{{5,}}|[^\s"',;]{{5,}}[0-9][^\s"',;]*)))re",
          secret_name),
  };
}

std::string replace_all(std::string_view text, std::string_view secret,
                        std::string_view placeholder) {
  const auto next = [&] {
    return secret.size() >= distinctive_length ? text.find(secret) : find_token(text, secret);
  };
  std::string replaced;
  for (size_t at = next(); at != std::string_view::npos; at = next()) {
    replaced.append(text.substr(0, at)).append(placeholder);
    text.remove_prefix(at + secret.size());
  }
  return replaced.append(text);
}

Value redact_scalar(Value scalar, const Secrets& secrets) {
  if (const auto whole = secrets.find(scalar.text()); whole != secrets.end()) {
    return scalar.values().string(whole->second);
  }
  std::vector<const Secrets::value_type*> held;
  for (const auto& entry : secrets) {
    if (entry.first.size() >= word_length && scalar.text().contains(entry.first)) {
      held.push_back(&entry);
    }
  }
  // Longest first, so that a secret inside another leaves nothing of the outer one behind.
  std::ranges::stable_sort(held, std::greater(),
                           [](const auto* entry) { return entry->first.size(); });
  std::string text = scalar.str();
  for (const auto* entry : held) {
    text = replace_all(text, entry->first, entry->second);
  }
  return text == scalar.text() ? scalar : scalar.values().string(text);
}

}  // namespace

bool looks_like_credential(std::string_view name, std::string_view text) {
  if (text.size() < word_length) {
    return false;
  }
  static const RE2 known(any_of(built_in_patterns()));
  static const RE2 secret_setting(
      fmt::format("(?i).*(?:{}|token)|.*[_-](?:key|pwd|pat)", secret_name));
  static const RE2 harmless("(?i)[/~.].*|true|false|none|null");
  static const RE2 shell_variable(R"(\$\w+)");
  std::string literal(text);
  RE2::GlobalReplace(&literal, shell_variable, " ");
  return RE2::PartialMatch(literal, known) ||
         (!name.empty() && RE2::FullMatch(name, secret_setting) &&
          !RE2::FullMatch(text, harmless));
}

RedactionRules RedactionRules::from_config(std::string_view config_json) {
  const ValueTable table;
  const Value config = table.parse(config_json);
  const Value section = config["capture"]["redact"];
  RedactionRules rules;
  const std::map<std::string_view, std::vector<std::string>*> lists{
      {"patterns", &rules.patterns}, {"keys", &rules.keys}, {"paths", &rules.paths}};
  for (const auto [name, other] : config.members()) {
    if (!section && (name.text().ends_with("redact") || other["redact"])) {
      throw Error("the config's `redact` is out of place; indent it under `capture`");
    }
  }
  for (const auto [name, other] : config["capture"].members()) {
    if (name.text() != "redact" && other.is_container()) {
      throw Error(fmt::format(
          "the config's capture.{} is out of place; rules go under capture.redact", name.text()));
    }
  }
  if (section && !section.is_object()) {
    throw Error("the config's capture.redact must be a mapping of patterns, keys and paths");
  }
  for (const auto [name, entries] : section.members()) {
    const auto list = lists.find(name.text());
    if (list == lists.end() || !entries.is_array() ||
        std::ranges::any_of(entries.items(), &Value::is_container)) {
      throw Error(
          fmt::format("the config's capture.redact.{} is not understood; `patterns`, `keys` and "
                      "`paths` each take a list of strings",
                      name.text()));
    }
    for (const Value entry : entries.items()) {
      list->second->push_back(entry.str());
    }
  }
  return rules;
}

Redactor::Redactor(const RedactionRules& rules, std::string key)
    : rules_(rules), key_(std::move(key)) {
  if (rules.patterns.empty() && rules.keys.empty() && rules.paths.empty()) {
    // The rest takes milliseconds, and most events never need it.
    any_hint_ = compile(
        any_of({any_shape(), private_key_start, bearer, url_password,
                fmt::format(R"((?i)(?:{}|token|pwd)[\\"']* *[:=])", secret_name), R"(\\\\u00)"}));
  } else {
    compile_rules();
  }
}

void Redactor::compile_rules() {
  std::vector<std::string> patterns = built_in_patterns();
  patterns.insert(patterns.end(), rules_.patterns.begin(), rules_.patterns.end());
  std::ranges::transform(patterns, std::back_inserter(patterns_), compile);
  any_pattern_ = compile(any_of(patterns));

  std::vector<std::string> names{fmt::format(".*{}", secret_name), "token|pwd"};
  for (const std::string& name : rules_.keys) {
    names.push_back(RE2::QuoteMeta(name));
  }
  secret_key_ = compile("(?i)" + any_of(names));

  for (const std::string& path : rules_.paths) {
    const auto steps =
        split(path.starts_with('$') ? std::string_view(path).substr(1) : path, ".[]");
    paths_.emplace_back(steps.begin(), steps.end());
  }
}

Redactor::~Redactor() = default;

bool Redactor::may_hold_secret(std::string_view json) const {
  return !any_hint_ || RE2::PartialMatch(json, *any_hint_);
}

void Redactor::find(Value payload, Secrets& secrets, bool by_name) {
  if (patterns_.empty()) {
    compile_rules();
  }
  find_in(payload, secrets, by_name);
  for (const auto& path : paths_) {
    find_at(payload, path, secrets);
    // A path may leave out whether it means a call's arguments or its result.
    find_at(payload["arguments"], path, secrets);
    find_at(payload["result"], path, secrets);
  }
}

void Redactor::find_in(Value value, Secrets& secrets, bool by_name) const {
  value = value.decoded();
  if (!value.is_container()) {
    find_in_text(value.text(), secrets);
  }
  for (size_t i = 0; i < value.size(); ++i) {
    const std::string_view name = value.key_at(i).text();
    find_in_text(name, secrets);
    if (by_name && !name.empty() && RE2::FullMatch(name, *secret_key_)) {
      take_all(value.at(i), secrets);
    }
    find_in(value.at(i), secrets, by_name);
  }
}

void Redactor::find_in_text(std::string_view text, Secrets& secrets) const {
  if (text.empty() || !RE2::PartialMatch(text, *any_pattern_)) {
    return;
  }
  for (const Pattern& pattern : patterns_) {
    std::vector<re2::StringPiece> groups(1 +
                                         static_cast<size_t>(pattern->NumberOfCapturingGroups()));
    for (size_t at = 0;
         at < text.size() && pattern->Match(text, at, text.size(), RE2::UNANCHORED, groups.data(),
                                            static_cast<int>(groups.size()));) {
      for (const re2::StringPiece& group : std::span(groups).subspan(groups.size() > 1 ? 1 : 0)) {
        // The inside of a placeholder looks like an assignment to `secret`.
        if (!group.empty() && !text.substr(0, static_cast<size_t>(group.data() - text.data()))
                                   .ends_with(placeholder_prefix)) {
          take({group.data(), group.size()}, secrets);
        }
      }
      at = static_cast<size_t>(groups[0].data() - text.data()) +
           std::max<size_t>(groups[0].size(), 1);
    }
  }
}

void Redactor::find_at(Value value, std::span<const std::string> path, Secrets& secrets) const {
  if (path.empty()) {
    take_all(value, secrets);
    return;
  }
  value = value.decoded();
  for (size_t i = 0; i < value.size(); ++i) {
    const std::string name = value.is_object() ? value.key_at(i).str() : std::to_string(i);
    if (path.front() == "*" || path.front() == name ||
        (path.front() == "args" && name == "arguments")) {
      find_at(value.at(i), path.subspan(1), secrets);
    }
  }
}

void Redactor::take_all(Value value, Secrets& secrets) const {
  if (value.is_string() || value.is_number()) {
    take(value.text(), secrets);
  }
  for (const Value item : value.items()) {
    take_all(item, secrets);
  }
}

void Redactor::take(std::string_view secret, Secrets& secrets) const {
  // A placeholder stays as it is, so an export can be imported again.
  const bool is_placeholder =
      secret.starts_with(placeholder_prefix) && secret.find('>') + 1 == secret.size();
  if (!secret.empty() && !is_placeholder && !secrets.contains(secret)) {
    secrets.emplace(secret, placeholder(secret));
  }
}

std::string Redactor::placeholder(std::string_view secret) const {
  constexpr size_t digits = 16;
  return fmt::format("{}{}>", placeholder_prefix, hmac_sha256(key_, secret).substr(0, digits));
}

Value Redactor::redact(Value value, const Secrets& secrets) {
  const Values make = value.values();
  if (value.is_array()) {
    return make.array_of(value.items(), [&](Value item) { return redact(item, secrets); });
  }
  if (value.is_object()) {
    std::vector<Values::Field> fields;
    for (const auto [name, member] : value.members()) {
      // A password that is also a field's name must not rename the field.
      const bool may_be_secret = name.text().size() > distinctive_length;
      fields.emplace_back((may_be_secret ? redact_scalar(name, secrets) : name).text(),
                          redact(member, secrets));
    }
    return make.object(fields);
  }
  if (const Value inside = value.decoded();
      inside.is_container() && !secrets.contains(value.text())) {
    const Value redacted = redact(inside, secrets);
    return redacted.id() == inside.id() ? value : make.string(to_json(redacted));
  }
  return value.is_string() || value.is_number() ? redact_scalar(value, secrets) : value;
}

}  // namespace hame
