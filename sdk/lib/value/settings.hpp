// One section of the user's config. What it does not understand is an error that names the key.
#pragma once

#include <memory>

#include <hame/services.hpp>
#include <hame/value/table.hpp>

namespace hame {

class Settings {
 public:
  // `section` is a path of keys, such as "hosts.codex".
  Settings(const Services& services, const std::string& section);

  std::vector<std::string> keys() const;
  void allow_only(const std::vector<std::string>& known) const;

  std::string text(const std::string& key, const std::string& otherwise = "") const;
  double number(const std::string& key, double otherwise) const;

  // A single text counts as a list of one.
  std::vector<std::string> texts(const std::string& key) const;

 private:
  [[noreturn]] void refuse(const std::string& key, std::string_view problem) const;

  std::shared_ptr<ValueTable> table_;
  std::string name_;
  Value section_;
};

}  // namespace hame
