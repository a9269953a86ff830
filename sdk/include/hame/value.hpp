// A user's JSON value, as a handle into a value table. Numbers keep their text.
#pragma once

#include <charconv>
#include <concepts>
#include <ranges>
#include <span>

#include <hame/abi/values.h>
#include <hame/error.hpp>

namespace hame {

using ValueId = hame_value_id;

enum class Kind : uint8_t { missing, null, boolean, number, string, array, object };

class Values;
struct Member;

// Cheap to copy. Looking into a value of the wrong kind gives a missing value, never an error.
class Value {
 public:
  Value() = default;
  Value(hame_values* table, ValueId id) : table_(table), id_(id) {}

  ValueId id() const { return id_; }
  ValueId identity() const { return id_ ? entry().identity : 0; }
  Values values() const;

  Kind kind() const {
    constexpr uint32_t kind_mask = (1U << HAME_VALUE_KIND_BITS) - 1;
    return id_ ? static_cast<Kind>(entry().size_and_kind & kind_mask) : Kind::missing;
  }
  explicit operator bool() const { return id_ != 0; }
  bool is_null() const { return kind() == Kind::null; }
  bool is_boolean() const { return kind() == Kind::boolean; }
  bool is_number() const { return kind() == Kind::number; }
  bool is_string() const { return kind() == Kind::string; }
  bool is_array() const { return kind() == Kind::array; }
  bool is_object() const { return kind() == Kind::object; }
  bool is_container() const { return kind() >= Kind::array; }
  bool is_true() const { return is_boolean() && text() == "true"; }

  // A scalar's text, which lives as long as the table; "" for anything else.
  std::string_view text() const {
    return id_ && !is_container()
               ? std::string_view(static_cast<const char*>(entry().data), units())
               : std::string_view();
  }
  std::string str() const { return std::string(text()); }

  // The nearest double.
  double number() const {
    double parsed = 0;
    const std::string_view digits = text();
    std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
    return parsed;
  }

  // The number of an array's items or of an object's members.
  size_t size() const { return is_object() ? ids().size() / 2 : ids().size(); }

  // An array's item, or the value of an object's member, by position.
  Value at(size_t index) const {
    return index < size() ? with(ids()[is_object() ? 2 * index + 1 : index]) : Value();
  }
  Value key_at(size_t index) const {
    return is_object() && index < size() ? with(ids()[2 * index]) : Value();
  }

  Value operator[](std::string_view key) const {
    return member_where([&](ValueId name) { return with(name).text() == key; });
  }
  // Faster, for a key from the same table.
  Value operator[](Value key) const {
    return member_where([&](ValueId name) { return name == key.id_; });
  }

  // An array's items, or an object's values.
  auto items() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([self = *this](size_t index) { return self.at(index); });
  }
  auto members() const;

  // The array or object that a string holds as JSON text, or else this value.
  Value decoded() const {
    for (const char c : is_string() ? text() : std::string_view()) {
      if (c != ' ' && c != '\t' && c != '\r' && c != '\n') {
        return c == '{' || c == '[' ? with(table_->decode(table_, id_)) : *this;
      }
    }
    return *this;
  }

  // For values of one table. Key order does not matter, and 1 equals 1.0.
  friend bool operator==(Value a, Value b) { return a.identity() == b.identity(); }

 private:
  const hame_value& entry() const { return table_->values[id_]; }
  size_t units() const { return entry().size_and_kind >> HAME_VALUE_KIND_BITS; }
  Value with(ValueId id) const { return {table_, id}; }

  std::span<const ValueId> ids() const {
    return is_container() ? std::span(static_cast<const ValueId*>(entry().data), units())
                          : std::span<const ValueId>();
  }

  // Searches from the end: of two members with one key, the last counts.
  template <class Test>
  Value member_where(Test is_wanted) const {
    const std::span<const ValueId> pairs = is_object() ? ids() : std::span<const ValueId>();
    for (size_t end = pairs.size(); end > 0; end -= 2) {
      if (is_wanted(pairs[end - 2])) {
        return with(pairs[end - 1]);
      }
    }
    return {};
  }

  hame_values* table_ = nullptr;
  ValueId id_ = 0;
};

struct Member {
  Value key;
  Value value;
};

inline auto Value::members() const {
  return std::views::iota(size_t{0}, is_object() ? size() : 0) |
         std::views::transform(
             [self = *this](size_t index) { return Member{self.key_at(index), self.at(index)}; });
}

// Makes values in a table that someone else owns. Cheap to copy.
class Values {
 public:
  using Field = std::pair<std::string_view, Value>;

  explicit Values(hame_values* table) : table_(table) {}

  hame_values* table() const { return table_; }
  size_t count() const { return table_->count; }
  Value operator[](ValueId id) const { return {table_, id}; }

  Value null() const { return scalar(Kind::null, "null"); }
  Value boolean(bool truth) const { return scalar(Kind::boolean, truth ? "true" : "false"); }
  Value string(std::string_view text) const { return scalar(Kind::string, text); }

  // `number` must be finite.
  template <class Number>
  Value number(Number number) const {
    char text[32];
    return scalar(Kind::number, {text, std::to_chars(text, text + sizeof text, number).ptr});
  }

  Value array(std::span<const Value> items) const {
    std::vector<ValueId> ids;
    ids.reserve(items.size());
    for (const Value item : items) {
      ids.push_back(item.id());
    }
    return intern(Kind::array, ids.data(), ids.size());
  }

  // A member whose value is missing is left out.
  Value object(std::span<const Field> fields) const {
    std::vector<ValueId> ids;
    ids.reserve(2 * fields.size());
    for (const auto& [key, value] : fields) {
      if (value) {
        ids.push_back(string(key).id());
        ids.push_back(value.id());
      }
    }
    return intern(Kind::object, ids.data(), ids.size());
  }
  Value object(std::initializer_list<Field> fields) const {
    return object(std::span(fields.begin(), fields.size()));
  }

  // The array of `make(item)` for each of `items`.
  template <class Range, class Make>
  Value array_of(const Range& items, Make make) const {
    std::vector<Value> made;
    made.reserve(std::ranges::size(items));
    for (const auto& item : items) {
      made.push_back(make(item));
    }
    return array(made);
  }

  template <class Range>
  Value strings(const Range& texts) const {
    return array_of(texts, [&](std::string_view text) { return string(text); });
  }

  // Throws if `json` is not JSON. NaN and Infinity are read as null.
  Value parse(std::string_view json) const {
    ValueId id = 0;
    abi::checked([&](hame_sink error) {
      id = table_->parse(table_, abi::borrow(json), error);
      return id ? HAME_OK : HAME_FAILED;
    });
    return {table_, id};
  }

  // Missing if `json` is not JSON.
  Value try_parse(std::string_view json) const {
    return {table_, table_->parse(table_, abi::borrow(json), {nullptr, [](void*, hame_text) {}})};
  }

 private:
  Value scalar(Kind kind, std::string_view text) const {
    return intern(kind, text.data(), text.size());
  }

  Value intern(Kind kind, const void* data, size_t size) const {
    const ValueId id =
        table_->intern(table_, static_cast<uint32_t>(kind), data, static_cast<uint32_t>(size));
    if (!id) {
      throw Error("there is no room for more values");
    }
    return {table_, id};
  }

  hame_values* table_;
};

inline Values Value::values() const {
  return Values(table_);
}

}  // namespace hame
