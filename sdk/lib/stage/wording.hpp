// Scores, verdicts and agents' text, as prompts and people read them.
#pragma once

#include <hame/base/form.hpp>
#include <hame/stage_types.hpp>

namespace hame {

// `goal` and `asking`, which every module's prompt has, and `output`.
Blanks with_common_blanks(const StageContext& context, Blanks blanks);

// At most about `most` bytes: the start and the end, with a mark for what is left out.
std::string clipped(std::string_view text, size_t most);

// With one space for each run of white space, and cut after about `most` bytes.
std::string one_line(std::string_view text, size_t most);

// As a Markdown block that nothing in the text can close.
std::string fenced(std::string_view text);

std::string name_of(AttemptState state);

// "7812.5", "7812.5 ± 3.1" or "no score".
std::string describe(const std::optional<Score>& score);

// "void: SUMMARY", and a line for each finding.
std::string describe(const Verdict& verdict);

}  // namespace hame
