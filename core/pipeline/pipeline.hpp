// The pass manager: checks that each pass gets what it needs, then runs, times and dumps them.
#pragma once

#include <hame/abi/pipeline.h>
#include <hame/abi/services.h>

#include "loader/registry.hpp"

namespace hame::core {

void run_pipeline(const hame_pipeline& request, Registry& registry, const hame_services& services);

}  // namespace hame::core
