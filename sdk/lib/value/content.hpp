// A value that may or may not be in a table yet, and what makes two of them equal. For the table's
// use.
#pragma once

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <hame/value/decimal.hpp>

namespace hame {

struct Content {
  const void* data;
  uint32_t size;
  Kind kind;

  static Content checked(Kind kind, const void* data, size_t size) {
    if (size >> (32 - HAME_VALUE_KIND_BITS) != 0) {
      throw Error("a value is too large");
    }
    return {size ? data : "", static_cast<uint32_t>(size), kind};
  }

  static Content of(const hame_value& entry) {
    constexpr uint32_t kind_mask = (1U << HAME_VALUE_KIND_BITS) - 1;
    return {entry.data, entry.size_and_kind >> HAME_VALUE_KIND_BITS,
            static_cast<Kind>(entry.size_and_kind & kind_mask)};
  }

  std::string_view text() const { return {static_cast<const char*>(data), size}; }
  std::span<const ValueId> ids() const { return {static_cast<const ValueId*>(data), size}; }
  size_t bytes() const { return kind >= Kind::array ? size * sizeof(ValueId) : size; }
  uint32_t size_and_kind() const {
    return size << HAME_VALUE_KIND_BITS | static_cast<uint32_t>(kind);
  }

  // Equal values hash alike, so a new spelling meets its equals while it probes. A hash does not
  // depend on ids, so it holds in every table.
  uint32_t scalar_hash() const {
    if (kind != Kind::number) {
      return static_cast<uint32_t>(XXH3_64bits(data, size));
    }
    const Decimal number(text());
    return static_cast<uint32_t>(XXH3_64bits(number.digits.data(), number.digits.size()) +
                                 mix(static_cast<uint64_t>(number.exponent * 4 + number.sign)));
  }

  uint32_t container_hash(std::span<const uint32_t> hashes_by_id) const {
    auto sum = static_cast<uint64_t>(kind);
    for_each_word([&](ValueId id) { return hashes_by_id[id]; },
                  [&](uint64_t word) { sum += mix(word); });
    return static_cast<uint32_t>(mix(sum));
  }

  // For one that is spelled otherwise.
  bool equals(const Content& other, std::span<const hame_value> entries) const {
    if (kind != other.kind) {
      return false;
    }
    if (kind < Kind::array) {
      return kind == Kind::number && Decimal(text()) == Decimal(other.text());
    }
    return sorted_words(entries) == other.sorted_words(entries);
  }

 private:
  static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9;
    return bits ^ (bits >> 32);
  }

  // Visits a word for each item or member, made of its place or key and of `stand_in(id)`.
  template <class StandIn, class Visit>
  void for_each_word(StandIn stand_in, Visit visit) const {
    const size_t step = kind == Kind::object ? 2 : 1;
    for (size_t i = step - 1; i < size; i += step) {
      visit(uint64_t{step == 2 ? stand_in(ids()[i - 1]) : i} << 32 | stand_in(ids()[i]));
    }
  }

  std::vector<uint64_t> sorted_words(std::span<const hame_value> entries) const {
    std::vector<uint64_t> words;
    words.reserve(size);
    for_each_word([&](ValueId id) { return entries[id].identity; },
                  [&](uint64_t word) { words.push_back(word); });
    std::ranges::sort(words);
    return words;
  }
};

}  // namespace hame
