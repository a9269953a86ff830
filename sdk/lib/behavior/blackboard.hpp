// A run's variables. Names are turned into slots once, when a procedure is read or built.
#pragma once

#include <map>
#include <optional>

#include <hame/value.hpp>

namespace hame {

using Slot = uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

class Names {
 public:
  Slot slot(std::string_view name) {
    const auto [entry, is_new] = slots_.try_emplace(std::string(name), size());
    if (is_new) {
      names_.emplace_back(name);
    }
    return entry->second;
  }

  Slot find(std::string_view name) const {
    const auto entry = slots_.find(name);
    return entry == slots_.end() ? no_slot : entry->second;
  }

  // `wanted`, with a number after it if it is taken.
  std::string unused(const std::string& wanted) {
    std::string name = wanted;
    while (slots_.contains(name)) {
      name = wanted + "_" + std::to_string(++last_suffix_[wanted] + 1);
    }
    return name;
  }

  const std::string& operator[](Slot slot) const { return names_[slot]; }
  Slot size() const { return static_cast<Slot>(names_.size()); }

 private:
  std::vector<std::string> names_;
  std::map<std::string, Slot, std::less<>> slots_;
  std::map<std::string, size_t> last_suffix_;
};

// A slot that it does not set shows its parent's value, so one round of a loop is cheap to keep.
class Blackboard {
 public:
  explicit Blackboard(Values values, const Blackboard* parent = nullptr)
      : values_(values), parent_(parent) {}

  Values values() const { return values_; }

  Value operator[](Slot slot) const {
    const size_t at = slot - first_;
    if (at < ids_.size() && ids_[at]) {
      return values_[ids_[at]];
    }
    return parent_ ? (*parent_)[slot] : Value();
  }

  // Setting a missing value clears the slot. Setting `no_slot` does nothing.
  void set(Slot slot, Value value) {
    if (slot == no_slot) {
      return;
    }
    if (ids_.empty() || slot < first_) {
      ids_.insert(ids_.begin(), ids_.empty() ? 0 : first_ - slot, 0);
      first_ = slot;
    }
    ids_.resize(std::max<size_t>(ids_.size(), slot - first_ + 1));
    ids_[slot - first_] = value.id();
  }

 private:
  Values values_;
  const Blackboard* parent_;
  Slot first_ = 0;
  std::vector<ValueId> ids_;
};

}  // namespace hame
