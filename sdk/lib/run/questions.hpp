// Puts a procedure's questions to a model.
#pragma once

#include <hame/run/toolbox.hpp>

namespace hame::package {

// Servers allow only letters, digits, `_` and `-` in a tool's name.
std::string wire_name(std::string name);

class Questioner {
 public:
  Questioner(
      const Services& services, ModelChoice model, const Procedure& procedure,
      std::function<void()> before_each_turn = [] {})
      : services_(services),
        model_(std::move(model)),
        procedure_(procedure),
        before_each_turn_(std::move(before_each_turn)) {}

  // One answer that fits the schema, with a second try if the first does not.
  Reply predict(const Signature& signature, const Blackboard& board);

  // Lets the model call the signature's tools, for up to `max_steps` turns.
  Reply react(const Signature& signature, int64_t max_steps, const Blackboard& board,
              Toolbox& tools);

  size_t model_calls() const { return model_calls_; }

 private:
  ModelRequest start(const Signature& signature, const Blackboard& board,
                     const std::string& form) const;
  const ModelMessage& take_turn(ModelRequest& request);

  Services services_;
  ModelChoice model_;
  const Procedure& procedure_;
  std::function<void()> before_each_turn_;
  size_t model_calls_ = 0;
};

}  // namespace hame::package
