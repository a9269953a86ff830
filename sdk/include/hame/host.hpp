// A host adapter is a class with
//
//   HostFacts describe();
//   HostPlan stage(const HostRequest&);
//   HostOutcome read_run(const HostRun&);
//
// and `HAME_HOST(Class, "name", "summary");`. It derives from HostAdapter, and replaces the hook
// functions there if its host's hooks have another shape than a harness's. With an importer's
// two functions, it also reads transcripts. Callers use `Host`. Both link hame::host.
#pragma once

#include <hame/abi/host.h>
#include <hame/codec.hpp>
#include <hame/host_types.hpp>
#include <hame/importer.hpp>
#include <hame/plugin.hpp>
#include <hame/services.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {

struct HostAdapter {
  static std::vector<Value> read_hook(Value payload) { return {payload}; }
  static Value answer_hook(Value payload, const HookDecision& decision);
  static void read_events(Value payload, const ImportTarget& target);
  static ProjectHooks project_hooks(const std::string& command);
};

class Host {
 public:
  // Main thread.
  Host(const Services& services, const std::string& name)
      : table_(&services.find<hame_host>("host", name, HAME_HOST_INTERFACE)),
        id_("host-" + name) {}

  HostFacts describe() const { return ask_for<HostFacts>(table_->describe); }

  HostPlan stage(const HostRequest& request) const {
    return ask_for<HostPlan>(table_->stage, abi::to_wire(request));
  }

  HostOutcome read_run(const HostRun& run) const {
    return ask_for<HostOutcome>(table_->read_run, abi::to_wire(run));
  }

  // An array of payloads.
  Value read_hook(Values values, const std::string& payload) const {
    return values.parse(ask(table_->read_hook, payload));
  }

  std::string answer_hook(const std::string& payload, const HookDecision& decision) const {
    return ask(table_->answer_hook, payload, abi::to_wire(decision));
  }

  std::vector<EventBatch> read_events(std::string_view payload) const {
    std::vector<EventBatch> batches;
    const hame_import_target target{
        &batches,
        [](void* self, const hame_episode_events* episode) -> int {
          static_cast<std::vector<EventBatch>*>(self)->push_back(EventBatch::copy_of(*episode));
          return HAME_OK;
        },
        [](void*, uint64_t, hame_text) -> int { return HAME_FAILED; }, [](void*, uint64_t) {}};
    abi::checked([&](hame_sink error) {
      return table_->read_events(abi::borrow(payload), &target, error);
    });
    return batches;
  }

  ProjectHooks project_hooks(const std::string& command) const {
    return ask_for<ProjectHooks>(table_->project_hooks, command);
  }

 private:
  template <class Function, class... Texts>
  std::string ask(Function function, const Texts&... texts) const {
    return abi::blaming(id_, [&] {
      return abi::reply_of([&](hame_sink reply, hame_sink error) {
        return function(abi::borrow(texts)..., reply, error);
      });
    });
  }

  template <class Struct, class... Words>
  Struct ask_for(const Words&... words) const {
    return abi::blaming(id_, [&] { return abi::from_wire<Struct>(ask(words...)); });
  }

  const hame_host* table_;
  std::string id_;
};

namespace abi {

template <class Adapter>
inline constexpr hame_host host_table{
    [](hame_sink facts, hame_sink error) {
      return guarded(error, [&] { write(facts, to_wire(Adapter{}.describe())); });
    },
    [](hame_text request, hame_sink plan, hame_sink error) {
      return guarded(error, [&] {
        write(plan, to_wire(Adapter{}.stage(from_wire<HostRequest>(view(request)))));
      });
    },
    [](hame_text run, hame_sink outcome, hame_sink error) {
      return guarded(error, [&] {
        write(outcome, to_wire(Adapter{}.read_run(from_wire<HostRun>(view(run)))));
      });
    },
    [](hame_text payload, hame_sink payloads, hame_sink error) {
      return guarded(error, [&] {
        const ValueTable table;
        write(payloads, to_json(table.array(Adapter{}.read_hook(table.parse(view(payload))))));
      });
    },
    [](hame_text payload, hame_text decision, hame_sink answer, hame_sink error) {
      return guarded(error, [&] {
        const ValueTable table;
        write(answer, to_json(Adapter{}.answer_hook(table.parse(view(payload)),
                                                    from_wire<HookDecision>(view(decision)))));
      });
    },
    [](hame_text payload, const hame_import_target* target, hame_sink error) {
      return guarded(error, [&] {
        const ValueTable table;
        const Value read = table.try_parse(view(payload));
        if (!read.is_object()) {
          throw UsageError("a hook's payload must be one JSON object");
        }
        Adapter{}.read_events(read, ImportTarget(target));
      });
    },
    [](hame_text command, hame_sink file, hame_sink error) {
      return guarded(error, [&] {
        write(file, to_wire(Adapter{}.project_hooks(std::string(view(command)))));
      });
    }};

template <class Adapter>
const void* host_interface(const char* id) {
  if constexpr (requires { Adapter{}.recognises(""); }) {
    if (std::string_view(id) == HAME_IMPORTER_INTERFACE) {
      return &importer_table<Adapter>;
    }
  }
  return std::string_view(id) == HAME_HOST_INTERFACE ? &host_table<Adapter> : nullptr;
}

}  // namespace abi
}  // namespace hame

#define HAME_HOST(Class, name, summary) \
  HAME_PLUGIN_ENTRY("host", name, summary, ::hame::abi::host_interface<Class>)
