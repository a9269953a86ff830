#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/run/allowance.hpp>
#include <hame/value/settings.hpp>

namespace hame::package {

Allowance::Allowance(const Services& services, const RunBudget& budget)
    : core_(*services.table()), timed_(core_) {
  const Settings settings(services, "packages");
  seconds_ = budget.seconds.value_or(settings.number("max_seconds", 600));
  for (auto [meter, given] : {std::pair{&calls_, budget.calls},
                              {&writes_, budget.writes},
                              {&model_calls_, budget.model_calls}}) {
    meter->limit =
        given.value_or(settings.number(std::string("max_") + meter->name, meter->limit));
  }

  static constexpr auto core_of = [](void* self) -> const hame_services& {
    return static_cast<Allowance*>(self)->core_;
  };
  const auto pass_on = [&]<auto Function>() {
    timed_.*Function = [](void* self, auto... arguments) {
      return (core_of(self).*Function)(core_of(self).self, arguments...);
    };
  };
  timed_.self = this;
  pass_on.operator()<&hame_services::find>();
  pass_on.operator()<&hame_services::list>();
  pass_on.operator()<&hame_services::run_pipeline>();
  pass_on.operator()<&hame_services::run_verb>();
  pass_on.operator()<&hame_services::log>();
  pass_on.operator()<&hame_services::progress>();
  timed_.cancelled = [](void* self) {
    return static_cast<Allowance*>(self)->is_late() ? 1
                                                    : core_of(self).cancelled(core_of(self).self);
  };
}

void Allowance::Meter::spend() {
  if (++spent > limit) {
    throw Error(fmt::format("the run's budget of {} {} is spent; --max-{} sets another", limit,
                            replaced(name, "_", " "), replaced(name, "_", "-")));
  }
}

void Allowance::spend_call(bool is_write) {
  services().stop_if_cancelled();
  calls_.spend();
  if (is_write) {
    writes_.spend();
  }
}

void Allowance::spend_model_call() {
  model_calls_.spend();
}

std::string Allowance::lateness() const {
  return fmt::format("the run's budget of {} seconds is spent; --max-seconds sets another",
                     seconds_);
}

}  // namespace hame::package
