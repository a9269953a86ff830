#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/value/settings.hpp>

namespace hame {

Settings::Settings(const Services& services, const std::string& section)
    : table_(std::make_shared<ValueTable>()),
      name_(section),
      section_(table_->parse(services.config_json())) {
  for (const std::string_view key : split(section, ".")) {
    section_ = section_[key];
    if (section_ && !section_.is_object()) {
      throw Error(fmt::format("the config's {} must be a mapping of `key: value` lines", key));
    }
  }
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> names;
  for (const auto [key, value] : section_.members()) {
    names.push_back(key.str());
  }
  return names;
}

void Settings::allow_only(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (!contains(known, key)) {
      refuse(key, fmt::format("is not a setting; there are: {}", fmt::join(known, ", ")));
    }
  }
}

std::string Settings::text(const std::string& key, const std::string& otherwise) const {
  const Value value = section_[key];
  if (value.is_container()) {
    refuse(key, "must be text");
  }
  return value ? value.str() : otherwise;
}

double Settings::number(const std::string& key, double otherwise) const {
  const Value value = section_[key];
  if (value && (!value.is_number() || value.number() < 0)) {
    refuse(key, "must be a number, and not negative");
  }
  return value ? value.number() : otherwise;
}

std::vector<std::string> Settings::texts(const std::string& key) const {
  const Value value = section_[key];
  if (value.is_string()) {
    return {value.str()};
  }
  if (value && (!value.is_array() || !std::ranges::all_of(value.items(), &Value::is_string))) {
    refuse(key, "must be a list of texts");
  }
  std::vector<std::string> found;
  for (const Value item : value.items()) {
    found.push_back(item.str());
  }
  return found;
}

void Settings::refuse(const std::string& key, std::string_view problem) const {
  throw Error(fmt::format("the config's {}.{} {}", name_, key, problem));
}

}  // namespace hame
