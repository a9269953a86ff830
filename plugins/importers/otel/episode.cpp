#include "episode.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <hame/base/text.hpp>

namespace hame::otel {
namespace {

class Assembly {
 public:
  Assembly(const std::vector<Span>& spans, Values values, const ImportTarget& target)
      : values_(values), target_(target) {
    for (const Span& span : spans) {
      has_arguments_ |= !span.call.value.empty();
    }
  }

  void add_model(const Span& span) {
    for (const Mention& result : span.shown) {
      const auto call =
          std::ranges::find(waiting_, result.id, [&](size_t at) { return steps_[at].given_id; });
      if (call != waiting_.end() && !result.id.empty()) {
        steps_[*call].result = values_.try_parse(result.value);
        waiting_.erase(call);
      }
    }
    // What a delegate is told and answers is in the call that started it.
    if (!is_under_tool(span)) {
      if (!span.user_said.empty() &&
          heard_.emplace(span.trace, span.user_said.size(), span.user_said.back()).second) {
        say(true, span.user_said.back(), span.id + "/user");
      }
      if (!(last_model_ && span.start < last_model_->end && span.reply == last_model_->reply)) {
        say(false, span.reply, span.id + "/reply");
      }
    }
    ++turn_;
    for (size_t i = 0; i < span.asked.size(); ++i) {
      const Mention& asked = span.asked[i];
      const Value arguments = values_.try_parse(asked.value).decoded();
      const auto twin = std::ranges::find_if(waiting_, [&](size_t at) {
        const Step& earlier = steps_[at];
        return earlier.source != &span && span.start < earlier.source->end &&
               earlier.tool == asked.tool && earlier.arguments == arguments &&
               (earlier.given_id.empty() || asked.id.empty() || earlier.given_id == asked.id);
      });
      if (twin == waiting_.end()) {
        waiting_.push_back(steps_.size());
        steps_.push_back(
            {&span, fmt::format("{}/{}", span.id, i), asked.id, asked.tool, arguments, turn_});
      } else if (!asked.id.empty()) {
        steps_[*twin].given_id = asked.id;
      }
    }
    last_model_ = span.reply.empty() ? last_model_ : &span;
  }

  void add_tool(const Span& span) {
    longest_tool_ = longest_tool_ && longest_tool_->end > span.end ? longest_tool_ : &span;
    const Value written = values_.try_parse(span.call.value).decoded();
    const Value arguments =
        written.is_string() ? first_of({from_python(values_, written.text()), written}) : written;
    Step* step = take_asked(span.call, arguments);
    // A tool that takes nothing may have no arguments in its span, but then other spans have some.
    if (!arguments && !(step && step->arguments) && !has_arguments_) {
      target_.reject(span.line, fmt::format("the span of the tool `{}` holds no arguments; {}",
                                            span.call.tool, how_to_record_content));
      return;
    }
    if (!step) {
      step = &steps_.emplace_back(
          Step{&span, span.id, span.call.id, span.call.tool, arguments, ++turn_});
    } else if (!step->arguments.is_object()) {
      step->arguments = first_of({arguments, step->arguments});
    }
    step->result = values_.try_parse(span.result);
    step->failed = span.failed;
    if (!step->result) {  // the model's next span may have it
      step->was_run = true;
      waiting_.push_back(static_cast<size_t>(step - steps_.data()));
    }
  }

  std::vector<NewEvent> events() const {
    std::vector<NewEvent> events;
    for (const Step& step : steps_) {
      if (!step.source) {
        events.push_back(step.message);
        continue;
      }
      events.push_back(call_event(step.id, step.tool, step.arguments, step.turn));
      if (step.result) {
        events.push_back(result_event(step.id, step.tool, step.result, step.failed));
      }
    }
    return events;
  }

 private:
  // A call, or with no `source` a message.
  struct Step {
    const Span* source = nullptr;
    std::string id;
    std::string given_id;
    std::string tool;
    Value arguments;
    size_t turn = 0;
    Value result;
    bool failed = false;
    bool was_run = false;
    NewEvent message;
  };

  void say(bool from_user, const std::string& text, const std::string& id) {
    if (!trim(text).empty()) {
      steps_.push_back({.message = message_event(from_user, text)});
      steps_.back().message.id = id;
    }
  }

  // By time, since libraries give a delegate's spans the workflow as their parent.
  bool is_under_tool(const Span& span) const {
    return longest_tool_ && longest_tool_->trace == span.trace && span.end < longest_tool_->end;
  }

  // The call that a model asked for: by its id, else by its arguments, else by its tool.
  Step* take_asked(const Mention& call, Value arguments) {
    const auto fit = [&](size_t at) {
      const Step& step = steps_[at];
      const bool has_ids = !call.id.empty() && !step.given_id.empty();
      return step.was_run || step.tool != call.tool ? 0
             : has_ids && step.given_id == call.id  ? 3
             : step.arguments == arguments          ? 2
                                                    : static_cast<int>(!has_ids);
    };
    const auto best = std::ranges::max_element(waiting_, {}, fit);
    if (best == waiting_.end() || fit(*best) == 0) {
      return nullptr;
    }
    Step* step = &steps_[*best];
    waiting_.erase(best);
    return step;
  }

  Values values_;
  const ImportTarget& target_;

  std::set<std::tuple<std::string_view, size_t, std::string_view>> heard_;
  std::vector<Step> steps_;
  std::vector<size_t> waiting_;
  const Span* last_model_ = nullptr;
  const Span* longest_tool_ = nullptr;  // of those that have started, the last to end
  size_t turn_ = 0;
  bool has_arguments_ = false;
};

}  // namespace

std::vector<NewEvent> events_of(std::vector<Span>& spans, Values values,
                                const ImportTarget& target) {
  std::ranges::stable_sort(spans, {}, &Span::start);
  Assembly assembly(spans, values, target);
  std::set<std::string_view> seen;  // exporters send a batch again after a time-out
  for (const Span& span : spans) {
    if (span.is_tool && seen.insert(span.id).second) {
      assembly.add_tool(span);
    } else if (span.is_model && seen.insert(span.id).second) {
      assembly.add_model(span);
    }
  }
  return assembly.events();
}

}  // namespace hame::otel
