// What is left of a run's budget.
#pragma once

#include <hame/base/clock.hpp>
#include <hame/run/run.hpp>

namespace hame::package {

class Allowance {
 public:
  Allowance(const Services& services, const RunBudget& budget);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;

  // They count as cancelled once the time is up, so whatever waits on them gives up.
  Services services() const { return Services(&timed_); }

  // Each throws, naming the flag, if there is none left.
  void spend_call(bool is_write);
  void spend_model_call();

  bool is_late() const { return watch_.seconds() >= seconds_; }
  std::string lateness() const;

 private:
  struct Meter {
    const char* name;
    double limit;
    double spent = 0;

    void spend();
  };

  const hame_services& core_;
  hame_services timed_;
  Stopwatch watch_;
  double seconds_ = 0;
  Meter calls_{"calls", 10'000};
  Meter writes_{"writes", 1000};
  Meter model_calls_{"model_calls", 100};
};

}  // namespace hame::package
