// Writes out each question for the model: what it is told, and what it is shown.
#pragma once

#include <hame/behavior/procedure.hpp>

namespace hame::residualize {

// Leaves alone what a signature already has.
void write_questions(Procedure& procedure);

}  // namespace hame::residualize
