// Mines a campaign in one session, and turns what that found into cards in another.
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

#include "lessons.hpp"

namespace hame {
namespace {

constexpr const char* mining_prompt =
#include "mining.md.inc"
    ;
constexpr const char* update_prompt =
#include "update.md.inc"
    ;
constexpr const char* retry_form =
#include "retry.md.inc"
    ;

// Throws with what is wrong with it.
Lessons lessons_in(const StageAnswer& answer) {
  if (!answer.file) {
    throw Error(answer.failure.empty() ? "the update session wrote no answer" : answer.failure);
  }
  return read_lessons(*answer.file);
}

struct Learning {
  static StageStep step(const StageContext& context) {
    const auto& answers = context.answers;
    if (answers.empty()) {
      return {fill_form(mining_prompt, with_common_blanks(context, {}))};
    }
    const StageAnswer& mined = answers.front();
    const std::string findings = mined.file.value_or(mined.text);
    if (!mined.failure.empty() && !mined.file) {
      return {.failure = mined.failure};
    }
    std::string retry;
    if (answers.size() > 1) {
      StageStep result;
      std::string fault = context.objection;
      abi::guarded(abi::sink_into(fault), [&] { result.lessons = lessons_in(answers.back()); });
      if (fault.empty() || std::ssize(answers) > context.tries) {
        // What an earlier answer had right is not lost to a last one that is malformed.
        for (size_t i = answers.size() - 1; !result.lessons && --i > 0;) {
          std::string ignored;
          abi::guarded(abi::sink_into(ignored), [&] { result.lessons = lessons_in(answers[i]); });
        }
        return result.lessons ? result : StageStep{.failure = fault};
      }
      retry = fill_form(retry_form,
                        {{"answer", fenced(clipped(answers.back().file.value_or(""), 30'000))},
                         {"fault", fenced(clipped(fault, 6000))}});
    }
    return {fill_form(update_prompt,
                      with_common_blanks(context, {{"findings", fenced(clipped(findings, 30'000))},
                                                   {"retry", retry}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Learning, "learning", "Mine a campaign, and write cards for a bank");
