// A trial's figures, each with a 95% interval from resampling whole tasks.
#pragma once

#include <hame/trial/trial.hpp>

namespace hame::trial {

// `episodes`, `tasks`, `folds`, and then `package`, `baseline` and, for a second contender,
// `against` and `difference`. Each of those has a {value, low, high} for each figure.
Value figures_of(const Trial& trial, Values make);

// A row for each figure, and a column for each of those four that there is.
void print_figures(Value figures, std::string_view indent = "");

}  // namespace hame::trial
