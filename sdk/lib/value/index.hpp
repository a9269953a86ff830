// Finds a table's values by their hashes. In a large table each probe misses the cache, so slots
// are small, and a caller can have one fetched ahead.
#pragma once

#include <algorithm>
#include <bit>

#include <hame/value.hpp>

namespace hame {

class HashIndex {
 public:
  // Leaves only the id 0. A table that is cleared is mostly filled as far again.
  void clear() {
    constexpr size_t fewest_slots = 512;
    constexpr size_t most_slots = size_t{1} << 16;
    const size_t slots = std::clamp(std::bit_ceil(4 * hashes_.size()), fewest_slots, most_slots);
    hashes_.assign(1, 0);
    rebuild(slots);
  }

  void reserve(size_t count) { hashes_.reserve(count); }

  // By id.
  std::span<const uint32_t> hashes() const { return hashes_; }

  void prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }

  // The first value that may have this hash and passes the test, or 0.
  template <class Test>
  ValueId find(uint32_t hash, Test is_it) const {
    for (uint32_t at = hash & mask_; slots_[at] != 0; at = (at + 1) & mask_) {
      if ((slots_[at] ^ hash) <= mask_ && is_it(slots_[at] & mask_)) {
        return slots_[at] & mask_;
      }
    }
    return 0;
  }

  // For the next id, which must be below 2^31.
  void add(uint32_t hash) {
    constexpr size_t cheap_slots = size_t{1} << 22;
    hashes_.push_back(hash);
    if (2 * hashes_.size() > slots_.size()) {
      rebuild(slots_.size() * (slots_.size() < cheap_slots ? 4 : 2));
    } else {
      place(static_cast<ValueId>(hashes_.size() - 1));
    }
  }

 private:
  void place(ValueId id) {
    uint32_t at = hashes_[id] & mask_;
    while (slots_[at] != 0) {
      at = (at + 1) & mask_;
    }
    slots_[at] = (hashes_[id] & ~mask_) | id;
  }

  void rebuild(size_t slots) {
    constexpr size_t lookahead = 16;
    slots_.assign(slots, 0);
    mask_ = static_cast<uint32_t>(slots - 1);
    for (ValueId id = 1; id < hashes_.size(); ++id) {
      prefetch(hashes_[std::min(id + lookahead, hashes_.size() - 1)]);
      place(id);
    }
  }

  std::vector<uint32_t> hashes_;
  // An id is below the number of slots, and the bits above it are its hash's.
  std::vector<uint32_t> slots_;
  uint32_t mask_ = 0;
};

}  // namespace hame
