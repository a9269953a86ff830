#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

#include <hame/value/table.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <hame/value/decimal.hpp>
#include <hame/value/parser.hpp>

namespace hame {
namespace {

uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9;
  return bits ^ (bits >> 32);
}

// A value that may or may not be in the table yet.
struct Content {
  Kind kind;
  const void* data;
  uint32_t size;

  std::string_view text() const { return {static_cast<const char*>(data), size}; }
  std::span<const ValueId> ids() const { return {static_cast<const ValueId*>(data), size}; }
  size_t bytes() const { return kind >= Kind::array ? size * sizeof(ValueId) : size; }
  uint32_t size_and_kind() const {
    return size << HAME_VALUE_KIND_BITS | static_cast<uint32_t>(kind);
  }
};

class Table : public hame_values {
 public:
  Table() : hame_values{} {
    intern = [](hame_values* self, uint32_t kind, const void* data, uint32_t size) {
      return or_none({nullptr, [](void*, hame_text) {}},
                     [&] { return of(self).add(static_cast<Kind>(kind), data, size); });
    };
    parse = [](hame_values* self, hame_text json, hame_sink error) {
      return or_none(error, [&] { return of(self).parser_.parse(abi::view(json), of(self)); });
    };
    decode = [](hame_values* self, ValueId id) { return of(self).decoded(id); };
    clear();
  }

  static Table& of(hame_values* table) { return *static_cast<Table*>(table); }

  void clear() {
    constexpr size_t first_slots = 2048;
    entries_.assign(1, hame_value{});
    slots_.assign(first_slots, Slot{});
    recent_.fill({});
    decoded_.clear();
    arena_.release();
    publish();
  }

  ValueId add(Kind kind, const void* data, size_t size) {
    if (size >> (32 - HAME_VALUE_KIND_BITS) != 0 || count > INT32_MAX) {
      throw Error("a value, or the number of values, is too large");
    }
    const Content content{kind, size ? data : "", static_cast<uint32_t>(size)};
    const auto hash = static_cast<uint32_t>(hash_of(content));
    // Keys and other common values are met again and again, and are found here with no cache miss.
    Slot& recent = recent_[hash % recent_.size()];
    if (recent.hash != hash || !is_spelled(recent.id, content)) {
      recent = {hash, find_or_insert(content, hash)};
    }
    return recent.id;
  }

 private:
  struct Slot {
    uint32_t hash;
    ValueId id;
  };

  bool is_spelled(ValueId id, const Content& content) const {
    const hame_value& entry = entries_[id];
    return entry.size_and_kind == content.size_and_kind() &&
           std::memcmp(entry.data, content.data, content.bytes()) == 0;
  }

  ValueId find_or_insert(const Content& content, uint32_t hash) {
    ValueId identity = 0;
    size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].id; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].hash != hash) {
        continue;
      }
      if (is_spelled(slots_[at].id, content)) {
        return slots_[at].id;
      }
      if (const hame_value& entry = entries_[slots_[at].id];
          !identity && are_equal(content, content_of(entry))) {
        identity = entry.identity;
      }
    }
    const ValueId id = count;
    void* copy = arena_.allocate(std::max<size_t>(content.bytes(), 1),
                                 content.kind >= Kind::array ? alignof(ValueId) : 1);
    std::memcpy(copy, content.data, content.bytes());
    entries_.push_back({copy, content.size_and_kind(), identity ? identity : id});
    slots_[at] = {hash, id};
    publish();
    if (3 * entries_.size() > 2 * slots_.size()) {
      grow();
    }
    return id;
  }

  template <class Make>
  static ValueId or_none(hame_sink error, Make make) {
    ValueId id = 0;
    abi::guarded(error, [&] { id = make(); });
    return id;
  }

  static Content content_of(const hame_value& entry) {
    constexpr uint32_t kind_mask = (1U << HAME_VALUE_KIND_BITS) - 1;
    return {static_cast<Kind>(entry.size_and_kind & kind_mask), entry.data,
            entry.size_and_kind >> HAME_VALUE_KIND_BITS};
  }

  void publish() {
    values = entries_.data();
    count = static_cast<uint32_t>(entries_.size());
  }

  // A word for each item or member. Two containers are equal if they have the same words.
  uint64_t word_at(const Content& content, size_t i) const {
    const auto ids = content.ids();
    return content.kind == Kind::array
               ? uint64_t{i} << 32 | entries_[ids[i]].identity
               : uint64_t{ids[2 * i]} << 32 | entries_[ids[2 * i + 1]].identity;
  }

  static size_t word_count(const Content& content) {
    return content.kind == Kind::array ? content.size : content.size / 2;
  }

  // Equal values hash alike, so a new spelling meets its equals while it probes.
  uint64_t hash_of(const Content& content) const {
    if (content.kind == Kind::number) {
      const Decimal number(content.text());
      return XXH3_64bits_withSeed(number.digits.data(), number.digits.size(),
                                  static_cast<uint64_t>(number.exponent * 4 + number.sign));
    }
    if (content.kind < Kind::array) {
      return XXH3_64bits(content.data, content.size);
    }
    auto sum = static_cast<uint64_t>(content.kind);
    for (size_t i = 0; i < word_count(content); ++i) {
      sum += mix(word_at(content, i));
    }
    return mix(sum);
  }

  bool are_equal(const Content& a, const Content& b) const {
    if (a.kind != b.kind) {
      return false;
    }
    if (a.kind < Kind::array) {
      return a.kind == Kind::number && Decimal(a.text()) == Decimal(b.text());
    }
    const auto sorted_words = [&](const Content& content) {
      std::vector<uint64_t> words(word_count(content));
      for (size_t i = 0; i < words.size(); ++i) {
        words[i] = word_at(content, i);
      }
      std::ranges::sort(words);
      return words;
    };
    return sorted_words(a) == sorted_words(b);
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.id) {
        size_t at = slot.hash & (larger.size() - 1);
        while (larger[at].id) {
          at = (at + 1) & (larger.size() - 1);
        }
        larger[at] = slot;
      }
    }
    slots_ = std::move(larger);
  }

  ValueId decoded(ValueId id) {
    const auto [known, is_new] = decoded_.try_emplace(id, id);
    if (const Values all(this); is_new && all[id].is_string()) {
      const Value inside = all.try_parse(all[id].text());
      known->second = inside.is_container() ? inside.id() : id;
    }
    return known->second;
  }

  std::vector<hame_value> entries_;
  std::vector<Slot> slots_;
  std::array<Slot, 1024> recent_{};
  std::unordered_map<ValueId, ValueId> decoded_;
  std::pmr::monotonic_buffer_resource arena_{size_t{1} << 15};
  JsonParser parser_;
};

}  // namespace

ValueTable::ValueTable() : Values(new Table) {}

ValueTable::~ValueTable() {
  delete &Table::of(table());
}

void ValueTable::clear() {
  Table::of(table()).clear();
}

}  // namespace hame
