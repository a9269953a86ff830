// A stage is a class with
//
//   StageStep step(const StageContext&);
//
// and `HAME_STAGE(Class, "name", "summary");`. Callers use `Stage`. Both link hame::stage.
#pragma once

#include <hame/abi/stage.h>
#include <hame/codec.hpp>
#include <hame/plugin.hpp>
#include <hame/services.hpp>
#include <hame/stage_types.hpp>

namespace hame {

class Stage {
 public:
  // Main thread.
  Stage(const Services& services, const std::string& name)
      : table_(&services.find<hame_stage>("stage", name, HAME_STAGE_INTERFACE)),
        id_("stage-" + name) {}

  StageStep step(const StageContext& context) const {
    const std::string given = abi::to_wire(context);
    return abi::blaming(id_, [&] {
      return abi::from_wire<StageStep>(abi::reply_of([&](hame_sink step, hame_sink error) {
        return table_->step(abi::borrow(given), step, error);
      }));
    });
  }

 private:
  const hame_stage* table_;
  std::string id_;
};

namespace abi {

template <class Plugin>
inline constexpr hame_stage stage_table{[](hame_text context, hame_sink step, hame_sink error) {
  return guarded(
      error, [&] { write(step, to_wire(Plugin{}.step(from_wire<StageContext>(view(context))))); });
}};

}  // namespace abi
}  // namespace hame

#define HAME_STAGE(Class, name, summary) \
  HAME_PLUGIN("stage", name, summary, HAME_STAGE_INTERFACE, &::hame::abi::stage_table<Class>)
