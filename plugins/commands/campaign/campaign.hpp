// What the parts of the engine share while it runs.
#pragma once

#include <atomic>
#include <semaphore>

#include <hame/base/environment.hpp>
#include <hame/git/repository.hpp>
#include <hame/journal/journal.hpp>

#include "crew.hpp"
#include "guard.hpp"
#include "office.hpp"
#include "secrets.hpp"

namespace hame::campaign {

// These two unwind a lane, and lose nothing: its attempt goes on from the journal.
struct Waiting : std::exception {};
struct Halted : std::exception {};

struct Campaign {
  const Services& services;
  const Layout layout;
  Journal& journal;
  const Launch launch;
  const Harness harness;  // with no root, if there is none
  const Crew crew;
  const Runner runner;  // of the evaluations

  const Credentials secrets{services, launch, harness, crew};
  Guard guard{layout, launch.confined};
  Office office;
  std::counting_semaphore<> evaluation_slots{
      launch.evaluations_at_once.value_or(launch.evaluates_elsewhere() ? launch.lanes : 1)};
  std::atomic<bool> has_failed = false;  // in one lane, so the others stop after their steps

  // An attempt changes only through its own lane, which can therefore keep the reference.
  const Attempt& attempt(int number) const { return journal.state()->attempt(number); }

  void halt_if_asked() const {
    if (has_failed || services.cancelled()) {
      throw Halted();
    }
  }

  // The same for the same purpose, after a resume too.
  uint32_t seed_for(std::string_view purpose) const;

  void set_branch(const git::Repository& repository, const std::string& name,
                  const std::string& commit) const;

  // Throws if the harness has been edited.
  void expect_same_harness() const;
};

}  // namespace hame::campaign
