#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

#include <hame/value/content.hpp>
#include <hame/value/index.hpp>
#include <hame/value/parser.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

constexpr hame_sink silence{nullptr, [](void*, hame_text) {}};

class Table : public hame_values {
 public:
  Table() : hame_values{} {
    intern = [](hame_values* self, uint32_t kind, const void* data, uint32_t size) {
      return or_none(silence, [&] { return of(self).add(static_cast<Kind>(kind), data, size); });
    };
    parse = [](hame_values* self, hame_text json, hame_sink error) {
      return or_none(error, [&] { return of(self).add_json(abi::view(json)); });
    };
    decode = [](hame_values* self, ValueId id) { return of(self).decoded(id); };
    clear();
  }

  static Table& of(hame_values* table) { return *static_cast<Table*>(table); }

  void clear() {
    entries_.assign(1, hame_value{});
    index_.clear();
    decoded_.clear();
    arena_.release();
    publish();
  }

  void reserve(size_t more) {
    entries_.reserve(count + more);
    index_.reserve(count + more);
    publish();
  }

  bool is_json(std::string_view text, size_t depth) {
    struct Discard {
      static void start() {}
      static void add_scalar(Kind, std::string_view) {}
      static void close(Kind, size_t) {}
    } discard;
    return abi::guarded(silence, [&] { parser_.parse(text, discard, depth); }) == HAME_OK;
  }

  // A container's items have lower ids than it has, so neither step needs recursion.
  void copy_from(const Table& from, std::span<ValueId> ids) {
    std::vector<ValueId> copies(from.count);  // at first, 1 for each that is wanted
    const auto want = [&](ValueId id) { copies[id] = id != 0 ? 1 : 0; };
    std::ranges::for_each(ids, want);
    for (ValueId id = from.count - 1; id > 0; --id) {
      if (const Content content = Content::of(from.entries_[id]);
          copies[id] && content.kind >= Kind::array) {
        std::ranges::for_each(content.ids(), want);
      }
    }
    const std::span<const uint32_t> hashes = from.index_.hashes();
    const auto copy_of = [&](ValueId id) { return copies[id]; };
    for (ValueId id = 1; id < from.count; ++id) {
      fetch_ahead(hashes.subspan(id));
      if (Content content = Content::of(from.entries_[id]); copies[id]) {
        if (content.kind >= Kind::array && content.size > 0) {
          stack_.resize(std::max<size_t>(stack_.size(), content.size));
          std::ranges::transform(content.ids(), stack_.begin(), copy_of);
          content.data = stack_.data();
        }
        copies[id] = add(content, hashes[id]);
      }
    }
    std::ranges::transform(ids, ids.begin(), copy_of);
  }

 private:
  ValueId add(Kind kind, const void* data, size_t size) {
    const Content content = Content::checked(kind, data, size);
    return add(content, kind < Kind::array ? content.scalar_hash()
                                           : content.container_hash(index_.hashes()));
  }

  // Finding a value reads its slot, then its entry, then its data. Each is fetched a little
  // earlier than the next, for the values that are coming with these hashes. GCC drops a call of a
  // function that only prefetches, so it is inlined.
  [[gnu::always_inline]] void fetch_ahead(std::span<const uint32_t> coming) const {
    constexpr size_t step = 12;
    const auto entry_for = [&](uint32_t hash) {
      return &entries_[index_.find(hash, [](ValueId) { return true; })];
    };
    if (coming.size() > 3 * step) {
      index_.prefetch(coming[3 * step]);
      __builtin_prefetch(entry_for(coming[2 * step]));
      __builtin_prefetch(entry_for(coming[step])->data);
    }
  }

  ValueId add_json(std::string_view json) {
    struct Builder {
      Table& table;
      std::vector<ValueId>& stack;

      void start() const { stack.clear(); }

      [[gnu::always_inline]] void add_scalar(Kind kind, std::string_view text) const {
        const Content content = Content::checked(kind, text.data(), text.size());
        stack.push_back(table.add(content, content.scalar_hash()));
      }

      void close(Kind kind, size_t size) const {
        const size_t first = stack.size() - size;
        const ValueId id = table.add(kind, stack.data() + first, size);
        stack.resize(first);
        stack.push_back(id);
      }
    } builder{*this, stack_};
    parser_.parse(json, builder);
    return stack_.back();
  }

  ValueId add(Content content, uint32_t hash) {
    ValueId identity = 0;
    const auto is_spelled_alike = [&](ValueId other) {
      const hame_value& entry = entries_[other];
      if (entry.size_and_kind == content.size_and_kind() &&
          std::memcmp(entry.data, content.data, content.bytes()) == 0) {
        return true;
      }
      if (!identity && index_.hashes()[other] == hash &&
          content.equals(Content::of(entry), entries_)) {
        identity = entry.identity;
      }
      return false;
    };
    const ValueId known = index_.find(hash, is_spelled_alike);
    return known ? known : insert(content, hash, identity);
  }

  // `identity` is that of an equal value, or 0.
  ValueId insert(const Content& content, uint32_t hash, ValueId identity) {
    const ValueId id = count;
    if (id >= INT32_MAX) {
      throw Error("there is no room for more values");
    }
    void* copy = arena_.allocate(std::max<size_t>(content.bytes(), 1),
                                 content.kind >= Kind::array ? alignof(ValueId) : 1);
    std::memcpy(copy, content.data, content.bytes());
    entries_.push_back({copy, content.size_and_kind(), identity ? identity : id});
    index_.add(hash);
    publish();
    return id;
  }

  template <class Make>
  static ValueId or_none(hame_sink error, Make make) {
    ValueId id = 0;
    abi::guarded(error, [&] { id = make(); });
    return id;
  }

  void publish() {
    values = entries_.data();
    count = static_cast<uint32_t>(entries_.size());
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
  std::unordered_map<ValueId, ValueId> decoded_;
  // So that clearing a small table frees nothing.
  std::array<std::byte, size_t{1} << 16> first_block_;
  std::pmr::monotonic_buffer_resource arena_{first_block_.data(), first_block_.size()};
  JsonParser parser_;
  std::vector<ValueId> stack_;
};

}  // namespace

ValueTable::ValueTable() : Values(new Table) {}

ValueTable::~ValueTable() {
  delete &Table::of(table());
}

bool ValueTable::is_json(std::string_view text, size_t depth) {
  return Table::of(table()).is_json(text, depth);
}

void ValueTable::reserve(size_t more) const {
  Table::of(table()).reserve(more);
}

void ValueTable::copy_from(const ValueTable& from, std::span<ValueId> ids) const {
  Table::of(table()).copy_from(Table::of(from.table()), ids);
}

void ValueTable::clear() {
  Table::of(table()).clear();
}

}  // namespace hame
