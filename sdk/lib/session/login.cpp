#include <array>

#include <hame/base/digest.hpp>
#include <hame/session/login.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

constexpr size_t largest_login = size_t{1} << 20;

// The user's login with the new values from the copy. An agent can write the copy, and a host
// empties it when a refresh fails, so nothing is removed or emptied, and no account is added.
Value refreshed(Value own, Value copy) {
  if (!own.is_object()) {
    const bool says_nothing = !copy || copy.is_null() || (copy.is_string() && copy.text().empty());
    return copy.is_object() || (says_nothing && own) ? own : copy;
  }
  std::vector<Values::Field> fields;
  for (const auto [key, value] : own.members()) {
    fields.emplace_back(key.text(), refreshed(value, copy[key]));
  }
  for (const auto [key, value] : copy.members()) {
    if (!own[key] && !value.is_object()) {
      fields.emplace_back(key.text(), value);
    }
  }
  return own.values().object(fields);
}

// Returns what the user's file then holds.
std::string write_back(const fs::path& path, const std::string& own_text,
                       const std::string& copy_text) {
  const ValueTable table;
  const Value own = table.try_parse(own_text);
  const Value copy = table.try_parse(copy_text);
  if (!own.is_object() || refreshed(own, copy) == own) {
    return own_text;
  }
  std::string text =
      refreshed(own, copy) == copy ? copy_text : to_pretty_json(refreshed(own, copy));
  replace_file(fs::canonical(path), text);
  return text;
}

}  // namespace

SharedLogin::SharedLogin(UntrustedFolder home, fs::path record)
    : home_(std::move(home)), record_(std::move(record)) {
  if (fs::exists(record_)) {
    const ValueTable table;
    for (const Value copy : table.try_parse(read_file(record_)).items()) {
      copies_.push_back(
          {{copy.at(0).str(), copy.at(1).str()}, copy.at(2).str(), copy.at(3).str()});
    }
  }
}

void SharedLogin::copy_in(const std::vector<LoginFile>& files) {
  for (const LoginFile& file : files) {
    copies_.push_back({file});
  }
  save();
  keep_in_step();
}

void SharedLogin::keep_in_step() {
  for (Copy& copy : copies_) {
    if (!fs::is_regular_file(copy.file.user)) {
      continue;
    }
    const std::string own = read_file(copy.file.user, largest_login);
    if (sha256(own) != copy.user_digest) {
      home_.write(copy.file.session, own);
      copy.user_digest = copy.copy_digest = sha256(own);
      save();
    } else if (const auto held = home_.read(copy.file.session, largest_login);
               held && sha256(*held) != copy.copy_digest) {
      copy.user_digest = sha256(write_back(copy.file.user, own, *held));
      copy.copy_digest = sha256(*held);
      save();
    }
  }
}

void SharedLogin::settle() {
  keep_in_step();
  for (const Copy& copy : copies_) {
    home_.remove(copy.file.session);
  }
  copies_.clear();
  fs::remove(record_);
}

void SharedLogin::save() const {
  const ValueTable make;
  write_file(record_, to_json(make.array_of(copies_, [&](const Copy& copy) {
               return make.strings(std::array{copy.file.user, copy.file.session, copy.user_digest,
                                              copy.copy_digest});
             })));
}

}  // namespace hame
