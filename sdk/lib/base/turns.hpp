// Work on several threads whose results are used in order.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace hame {

// Each thread has a `Batch` of its own, and repeats three steps until `take` returns false: `take`
// fills the batch, alone; `prepare` runs beside the other threads; and `use` runs alone, in the
// order of taking. The first exception in that order is thrown.
template <class Batch, class Take, class Prepare, class Use>
void work_in_turns(size_t threads, Take take, Prepare prepare, Use use) {
  std::mutex taking;
  std::mutex using_one;
  std::condition_variable turn_passed;
  size_t taken = 0;
  size_t used = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    for (Batch batch;;) {
      std::exception_ptr own_failure;
      const auto succeeds = [&](const auto& step) {
        try {
          step();
        } catch (...) {
          own_failure = std::current_exception();
        }
        return !own_failure;
      };
      std::unique_lock lock(taking);
      bool is_filled = false;
      if (succeeds([&] { is_filled = take(batch); }) && !is_filled) {
        return;
      }
      const size_t turn = taken++;
      lock.unlock();
      if (is_filled) {
        succeeds([&] { prepare(batch); });
      }
      lock = std::unique_lock(using_one);
      turn_passed.wait(lock, [&] { return used == turn; });
      if (!failure && (own_failure || !succeeds([&] { use(batch); }))) {
        failure = own_failure;
      }
      ++used;
      turn_passed.notify_all();
      if (failure) {
        return;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(threads, std::thread::hardware_concurrency())) {
      helpers.emplace_back(work);
    }
    work();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace hame
