#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

#include <hame/value/table.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <hame/value/copier.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/index.hpp>
#include <hame/value/parser.hpp>

namespace hame {
namespace {

constexpr hame_sink silence{nullptr, [](void*, hame_text) {}};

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
    intern = intern_in;
    parse = [](hame_values* self, hame_text json, hame_sink error) {
      return or_none(error, [&] { return of(self).add_json(abi::view(json)); });
    };
    decode = [](hame_values* self, ValueId id) { return of(self).decoded(id); };
    clear();
  }

  static Table& of(hame_values* table) { return *static_cast<Table*>(table); }

  static ValueId intern_in(hame_values* self, uint32_t kind, const void* data, uint32_t size) {
    return or_none(silence, [&] { return of(self).add(static_cast<Kind>(kind), data, size); });
  }

  void prefetch(Kind kind, std::string_view text) const {
    index_.prefetch(static_cast<uint32_t>(hash_of(checked(kind, text.data(), text.size()))));
  }

  void clear() {
    entries_.assign(1, hame_value{});
    index_.clear();
    recent_.fill({});
    newest_held_ = 0;
    decoded_.clear();
    arena_.release();
    publish();
  }

  bool is_json(std::string_view text, size_t depth) {
    struct Discard {
      static void start() {}
      static void add(Kind, const void*, size_t) {}
    } discard;
    return abi::guarded(silence, [&] { parser_.parse(text, discard, depth); }) == HAME_OK;
  }

  ValueId add(Kind kind, const void* data, size_t size) {
    const Content content = checked(kind, data, size);
    return add(content, static_cast<uint32_t>(hash_of(content)));
  }

 private:
  // A parsed value that has yet to be added. A container's items are the values before it.
  struct Pending {
    Content content;
    uint32_t hash;
  };

  Content checked(Kind kind, const void* data, size_t size) const {
    if (size >> (32 - HAME_VALUE_KIND_BITS) != 0 || count > INT32_MAX) {
      throw Error("a value, or the number of values, is too large");
    }
    return {kind, size ? data : "", static_cast<uint32_t>(size)};
  }

  // In two steps, so that the scalars' slots are fetched while the rest of the text is read.
  ValueId add_json(std::string_view json) {
    struct Lister {
      Table& table;

      void start() const { table.pending_.clear(); }

      void add(Kind kind, const void* data, size_t size) const {
        Pending& value = table.pending_.emplace_back(Pending{table.checked(kind, data, size), 0});
        if (kind < Kind::array) {
          value.hash = static_cast<uint32_t>(table.hash_of(value.content));
          table.index_.prefetch(value.hash);
        }
      }
    } lister{*this};
    stack_.clear();
    parser_.parse(json, lister);
    for (const auto& [content, hash] : pending_) {
      const size_t first = stack_.size() - (content.kind < Kind::array ? 0 : content.size);
      const ValueId id = content.kind < Kind::array
                             ? add(content, hash)
                             : add(content.kind, stack_.data() + first, content.size);
      stack_.resize(first);
      stack_.push_back(id);
    }
    return stack_.back();
  }

  ValueId add(const Content& content, uint32_t hash) {
    // A container is new if it holds something that no container has held.
    if (content.kind >= Kind::array && content.size > 0) {
      const ValueId newest = std::ranges::max(content.ids());
      if (const ValueId before = std::exchange(newest_held_, std::max(newest_held_, newest));
          newest > before && entries_[newest].identity == newest) {
        return insert(content, hash, 0);
      }
    }
    // Keys and other common values are met again and again, and are found here with no cache miss.
    HashIndex::Slot& recent = recent_[hash % recent_.size()];
    if (recent.hash != hash || !is_spelled(recent.id, content)) {
      recent = {hash, find_or_insert(content, hash)};
    }
    return recent.id;
  }

  bool is_spelled(ValueId id, const Content& content) const {
    const hame_value& entry = entries_[id];
    return entry.size_and_kind == content.size_and_kind() &&
           std::memcmp(entry.data, content.data, content.bytes()) == 0;
  }

  ValueId find_or_insert(const Content& content, uint32_t hash) {
    ValueId identity = 0;
    const ValueId known = index_.find(hash, [&](ValueId other) {
      const bool is_same = is_spelled(other, content);
      if (!is_same && !identity && are_equal(content, content_of(entries_[other]))) {
        identity = entries_[other].identity;
      }
      return is_same;
    });
    return known ? known : insert(content, hash, identity);
  }

  // `identity` is that of an equal value, or 0.
  ValueId insert(const Content& content, uint32_t hash, ValueId identity) {
    const ValueId id = count;
    void* copy = arena_.allocate(std::max<size_t>(content.bytes(), 1),
                                 content.kind >= Kind::array ? alignof(ValueId) : 1);
    std::memcpy(copy, content.data, content.bytes());
    entries_.push_back({copy, content.size_and_kind(), identity ? identity : id});
    index_.insert(hash, id);
    publish();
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

  ValueId decoded(ValueId id) {
    const auto [known, is_new] = decoded_.try_emplace(id, id);
    if (const Values all(this); is_new && all[id].is_string()) {
      const Value inside = all.try_parse(all[id].text());
      known->second = inside.is_container() ? inside.id() : id;
    }
    return known->second;
  }

  std::vector<hame_value> entries_;
  HashIndex index_;
  std::array<HashIndex::Slot, 1024> recent_{};
  std::unordered_map<ValueId, ValueId> decoded_;
  std::array<std::byte, size_t{1} << 16>
      first_block_;  // so that clearing a small table frees nothing
  std::pmr::monotonic_buffer_resource arena_{first_block_.data(), first_block_.size()};
  ValueId newest_held_ = 0;  // the highest id inside any container
  JsonParser parser_;
  std::vector<Pending> pending_;
  std::vector<ValueId> stack_;
};

}  // namespace

void announce(Values to, Value scalar) {
  // Another library's table may be laid out otherwise.
  if (!scalar.is_container() && to.table()->intern == Table::intern_in) {
    Table::of(to.table()).prefetch(scalar.kind(), scalar.text());
  }
}

ValueTable::ValueTable() : Values(new Table) {}

ValueTable::~ValueTable() {
  delete &Table::of(table());
}

bool ValueTable::is_json(std::string_view text, size_t depth) {
  return Table::of(table()).is_json(text, depth);
}

void ValueTable::clear() {
  Table::of(table()).clear();
}

}  // namespace hame
