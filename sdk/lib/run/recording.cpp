#include <fmt/format.h>

#include <hame/logs/episode_events.hpp>
#include <hame/mcp/toolset.hpp>
#include <hame/run/recording.hpp>

namespace hame::package {

Recording::Recording(const Services& services, const RunOptions& options) {
  if (!options.capture.empty()) {
    recorder_.emplace(services, options.capture, options.episode, "run");
  }
}

void Recording::add(const char* kind, Value payload) {
  if (recorder_) {
    recorder_->add({kind, to_json(payload)});
  }
}

void Recording::start(Value skill, Value inputs) {
  add(event_kind::episode_started, inputs.values().object({{"skill", skill}, {"inputs", inputs}}));
  if (recorder_ && offered_.size() > 0) {
    recorder_->add(mcp::toolset_event(inputs.values(), offered_));
  }
}

Reply Recording::call(const std::string& tool, Value arguments,
                      const std::function<Reply()>& make_call) {
  if (!recorder_) {
    return make_call();
  }
  const std::string id = std::to_string(++calls_);
  recorder_->add(call_event(id, tool, arguments));
  Reply reply = make_call();
  if (reply.value || reply.type == Reply::Type::failure) {
    recorder_->add(
        result_event(id, tool, reply.value ? reply.value : arguments.values().string(reply.reason),
                     !reply.value));
  }
  return reply;
}

void Recording::decide(const Signature& signature, const std::string& output, Value answer) {
  const Values make = answer.values();
  const std::string label = fmt::format(
      "predict({} -> {})", fmt::join(signature.inputs | std::views::keys, ", "), output);
  add(event_kind::node_entered,
      make.object({{"type", make.string("predict")}, {"label", make.string(label)}}));
  add(event_kind::blackboard_write,
      make.object({{"key", make.string(output)}, {"value", answer}}));
}

void Recording::finish(Value status) {
  add(event_kind::episode_finished, status.values().object({{"status", status}}));
}

}  // namespace hame::package
