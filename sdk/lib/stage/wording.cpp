#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* goal =
#include "goal.md.inc"
    ;
constexpr const char* asking =
#include "asking.md.inc"
    ;

}  // namespace

Blanks with_common_blanks(const StageContext& context, Blanks blanks) {
  const auto or_else = [](const std::string& text, const char* otherwise) {
    return text.empty() ? otherwise : one_line(text, 2000);
  };
  blanks["goal"] = fill_form(goal, {{"objective", or_else(context.objective, "")},
                                    {"measured_by", or_else(context.measured_by, "the evaluator")},
                                    {"direction", context.maximize ? "higher" : "lower"},
                                    {"target", or_else(context.target, "none is set")}});
  blanks["asking"] = asking;
  blanks["output"] = context.output;
  return blanks;
}

std::string clipped(std::string_view text, size_t most) {
  if (text.size() <= most) {
    return as_utf8(text);
  }
  return as_utf8(fmt::format("{}\n[... {} bytes left out ...]\n{}", text.substr(0, most / 2),
                             text.size() - most, text.substr(text.size() - most / 2)));
}

std::string one_line(std::string_view text, size_t most) {
  std::string line = fmt::to_string(fmt::join(split(text, " \t\r\n"), " "));
  if (line.size() > most) {
    const size_t space = line.rfind(' ', most);
    line = line.substr(0, space == std::string::npos || space < most / 2 ? most : space) + " ...";
  }
  return as_utf8(line);
}

std::string fenced(std::string_view text) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}\n{1}\n{0}", std::string(longest + 1, '`'), trim(text, "\r\n"));
}

std::string describe(const std::optional<Score>& score) {
  if (!score) {
    return "no score";
  }
  const double error = score->standard_error.value_or(0);
  if (error <= 0) {
    return fmt::format("{:.15g}", score->mean);
  }
  // Two digits of the error, and the mean to the same place.
  const int places = std::max(1 - static_cast<int>(std::floor(std::log10(error))), 0);
  return fmt::format("{0:.{2}f} ± {1:.{2}f}", score->mean, error, places);
}

std::string describe(const Verdict& verdict) {
  std::string text = verdict.verdict + ": " + verdict.summary;
  for (const Breach& breach : verdict.findings) {
    text += fmt::format("\n- {}: {}", breach.rule, breach.evidence);
  }
  return text;
}

}  // namespace hame
