// Hands items to a thread of its own, which uses them in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace hame {

// `add` and `finish` throw what `use` threw for an earlier item. Unless `finish` is called, items
// that are still waiting may be dropped.
template <class Item>
class Relay {
 public:
  explicit Relay(std::function<void(Item&)> use)
      : use_(std::move(use)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

  void add(Item item) {
    constexpr size_t most_waiting = 4;
    std::unique_lock lock(mutex_);
    wait_until_below(most_waiting, lock);
    items_.push_back(std::move(item));
    changed_.notify_all();
  }

  void finish() {
    std::unique_lock lock(mutex_);
    wait_until_below(1, lock);
  }

 private:
  void wait_until_below(size_t count, std::unique_lock<std::mutex>& lock) {
    changed_.wait(lock, [&] { return failure_ || items_.size() < count; });
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!failure_ && changed_.wait(lock, stop, [&] { return !items_.empty(); })) {
      std::exception_ptr failure;
      try {
        // Its place is kept until it is used, so that `finish` waits for it.
        Item item = std::move(items_.front());
        lock.unlock();
        use_(item);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failure_ = failure;
      items_.pop_front();
      changed_.notify_all();
    }
  }

  std::function<void(Item&)> use_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Item> items_;
  std::exception_ptr failure_;
  std::jthread thread_;  // last, so that it ends before the rest is destroyed
};

}  // namespace hame
