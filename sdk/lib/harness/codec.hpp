// A harness's identity as JSON, the same in every record that has it.
#pragma once

#include <hame/document/json.hpp>
#include <hame/harness/harness.hpp>

namespace hame {

HAME_JSON_FIELDS(HarnessIdentity, name, version, hash, source)

}  // namespace hame
