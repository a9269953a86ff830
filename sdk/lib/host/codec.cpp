#include <hame/document/wire.hpp>
#include <hame/host/codec.hpp>

namespace hame {

HAME_WIRE_STRUCT(HostFacts)
HAME_WIRE_STRUCT(HostRequest)
HAME_WIRE_STRUCT(HostPlan)
HAME_WIRE_STRUCT(ProjectHooks)
HAME_WIRE_STRUCT(HostRun)
HAME_WIRE_STRUCT(HostOutcome)
HAME_WIRE_STRUCT(HookDecision)

}  // namespace hame
