// From what the sessions claim to notes for the bank. Only what the journal bears out gets
// through.
#pragma once

#include "trajectory.hpp"

namespace hame::learning {

using Notes = std::map<std::string, bank::Note>;  // by card

struct Checked {
  Notes notes;
  std::vector<std::string> faults;  // one for each lesson that is left out
};

// Also weighs each card that an attempt used, unless the lessons have.
Checked check_lessons(const Lessons& lessons, const Trajectory& trajectory,
                      const bank::Cards& cards);

// The scope of what holds only under the campaign's harness.
std::string own_scope(const campaign::Launch& launch);

}  // namespace hame::learning
