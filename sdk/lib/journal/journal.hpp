// The engine's hold on a campaign: it alone appends to the journal, and it keeps the views and the
// clock. Any thread.
#pragma once

#include <mutex>

#include <hame/base/clock.hpp>
#include <hame/journal/layout.hpp>
#include <hame/journal/state.hpp>

namespace hame::campaign {

class Journal {
 public:
  // No other thread changes the state while this lives.
  class Reading {
   public:
    const State* operator->() const { return state_; }
    const State& operator*() const { return *state_; }

   private:
    friend class Journal;
    Reading(std::recursive_mutex& mutex, const State& state) : lock_(mutex), state_(&state) {}

    std::unique_lock<std::recursive_mutex> lock_;
    const State* state_;
  };

  // Throws if another engine has the campaign. Changes nothing that is there.
  explicit Journal(Layout layout);

  Reading state() const { return {mutex_, state_}; }

  // Once it returns, the change outlives a power cut.
  void append(int attempt, Change change);

  void write_status();

  // The seconds of the budget that are spent. They pass only while there is a worker.
  double clock() const;
  void add_workers(int count);

 private:
  void write_views(const Change& change);

  Layout layout_;
  File file_;
  mutable std::recursive_mutex mutex_;
  State state_;
  uint64_t end_ = 0;
  double clock_ = 0;
  Stopwatch since_clock_;
  int workers_ = 0;
};

// Counts as one worker more, or one fewer, while it lives.
class Workers {
 public:
  Workers(Journal& journal, int count) : journal_(journal), count_(count) {
    journal_.add_workers(count_);
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { journal_.add_workers(-count_); }

 private:
  Journal& journal_;
  int count_;
};

}  // namespace hame::campaign
