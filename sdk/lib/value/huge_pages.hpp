// Memory for large tables. They are read at random, and with small pages nearly every read would
// also miss the TLB.
#pragma once

#include <memory_resource>

#include <sys/mman.h>

namespace hame {

class HugePages : public std::pmr::memory_resource {
  static constexpr size_t page = size_t{2} << 20;

  void* do_allocate(size_t bytes, size_t alignment) override {
    if (bytes < page) {
      return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
      throw std::bad_alloc();
    }
    madvise(block, bytes, MADV_HUGEPAGE);  // only advice
    return block;
  }

  void do_deallocate(void* block, size_t bytes, size_t alignment) override {
    if (bytes < page) {
      std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    } else {
      munmap(block, bytes);
    }
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace hame
