// Compiles what a campaign's implementation sessions did, into a procedure card.
#pragma once

#include <hame/services.hpp>

#include "trajectory.hpp"

namespace hame::learning {

struct Compiled {
  std::string why_none;  // "" if there is one
  std::string id;
  bank::Note note;
  std::string package;
};

Compiled compile_sessions(const Services& services, const Trajectory& trajectory,
                          const campaign::Layout& layout);

}  // namespace hame::learning
