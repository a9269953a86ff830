// Finds a table's values by their hashes. In a large table each probe misses the cache, so a
// caller can have its slot fetched ahead, and an insertion waits in a queue until its slot is.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <hame/value.hpp>

namespace hame {

class HashIndex {
 public:
  struct Slot {
    uint32_t hash;
    ValueId id;
  };

  void clear() {
    constexpr size_t first_slots = 2048;
    slots_.assign(first_slots, {});
    queue_.fill({});
    size_ = 0;
  }

  void prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  // The first value with this hash that passes the test, or 0.
  template <class Test>
  ValueId find(uint32_t hash, Test is_it) const {
    for (size_t at = hash & (slots_.size() - 1); slots_[at].id;
         at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].hash == hash && is_it(slots_[at].id)) {
        return slots_[at].id;
      }
    }
    const auto waiting = std::ranges::find_if(
        queue_, [&](const Slot& slot) { return slot.hash == hash && slot.id && is_it(slot.id); });
    return waiting == queue_.end() ? 0 : waiting->id;
  }

  void insert(uint32_t hash, ValueId id) {
    if (3 * ++size_ > 2 * slots_.size()) {
      grow();
    }
    prefetch(hash);
    place(std::exchange(queue_[size_ % queue_.size()], {hash, id}));
  }

 private:
  void place(Slot slot) {
    size_t at = slot.hash & (slots_.size() - 1);
    while (slot.id && slots_[at].id) {
      at = (at + 1) & (slots_.size() - 1);
    }
    if (slot.id) {
      slots_[at] = slot;
    }
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    for (const Slot& slot : old) {
      place(slot);
    }
  }

  std::vector<Slot> slots_;
  std::array<Slot, 8> queue_{};
  size_t size_ = 0;
};

}  // namespace hame
