// A run's own episode. Without --capture, it records nothing. It has no outcome: that a procedure
// came to its end does not say that the task was done.
#pragma once

#include <hame/behavior/interpreter.hpp>
#include <hame/run/run.hpp>
#include <hame/store/recorder.hpp>

namespace hame::package {

class Recording {
 public:
  Recording(const Services& services, const RunOptions& options);

  // "" if nothing is recorded.
  std::string episode() const { return recorder_ ? recorder_->episode() : ""; }

  void offer(Value mcp_tools) { offered_ = mcp_tools; }
  void start(Value skill, Value inputs);
  Reply call(const std::string& tool, Value arguments, const std::function<Reply()>& make_call);
  void decide(const Signature& signature, const std::string& output, Value answer);
  void finish(Value status);

 private:
  void add(const char* kind, Value payload);

  std::optional<EpisodeRecorder> recorder_;
  Value offered_;
  size_t calls_ = 0;
};

}  // namespace hame::package
