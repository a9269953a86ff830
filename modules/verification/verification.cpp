// Checks an attempt against the harness's rules, if the harness has any for this module.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;

std::string text_in(const Element& object, const char* key) {
  const Element& member = object[key];
  if (!member.quoted || trim(member.text).empty()) {
    throw SyntaxError(std::max({member.line, object.line, 1}),
                      fmt::format("`{}` must be text that is not empty", key));
  }
  return member.text;
}

Verdict read_verdict(std::string_view text) {
  const Element root = parse_json(without_bom(text));
  Verdict verdict{lower(trim(text_in(root, "verdict")))};
  if (verdict.verdict != "valid" && verdict.verdict != "void") {
    throw SyntaxError(root["verdict"].line, R"(`verdict` must be "valid" or "void")");
  }
  verdict.summary = text_in(root, "summary");
  const Element& findings = root["findings"];
  if (findings && !findings.is_list()) {
    throw SyntaxError(findings.line, "`findings` must be a list");
  }
  for (const Element& finding : findings.children) {
    verdict.findings.push_back({text_in(finding, "rule"), text_in(finding, "evidence")});
  }
  if (verdict.verdict == "void" && verdict.findings.empty()) {
    throw SyntaxError(root["verdict"].line, "a void verdict needs a finding");
  }
  return verdict;
}

// A session that failed may have left half a file, or a `valid` that it had yet to check.
std::optional<StageStep> result_of(const StageAnswer& answer) {
  try {
    if (answer.file) {
      if (Verdict verdict = read_verdict(*answer.file);
          answer.failure.empty() || verdict.verdict == "void") {
        return StageStep{.verdict = verdict};
      }
    }
  } catch (const SyntaxError& error) {
    if (answer.failure.empty()) {
      return StageStep{.malformed = fmt::format("line {}: {}", error.line, error.what())};
    }
  }
  return std::nullopt;
}

struct Verification {
  static StageStep step(const StageContext& context) {
    const auto& answers = context.answers;
    if (!context.has_guidance) {
      return {};
    }
    if (const auto result = answers.empty() ? std::nullopt : result_of(answers.back())) {
      return *result;
    }
    if (std::ssize(answers) >= context.tries) {
      return {.verdict =
                  Verdict{"unverified", "no verdict after " + counted(answers.size(), "session")}};
    }
    return {fill_form(
        prompt,
        with_common_blanks(
            context,
            {{"branch", context.attempt.branch},
             {"score", describe(context.attempt.score)},
             {"parent_score", describe(context.parent.value().score)},
             {"evidence", context.evidence_folder},
             {"retry",
              answers.empty() ? "" : "An earlier session ended without one, so be brief."}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Verification, "verification", "Check an attempt against the harness's rules");
