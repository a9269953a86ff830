#include "drawing.hpp"

#include <hame/page/html.hpp>

namespace hame::package {
namespace {

constexpr const char* form =
#include "drawing.html.inc"
    ;
constexpr const char* style =
#include "drawing.css.inc"
    ;

Html draw_step(std::string_view line) {
  const size_t note = line.rfind("  # E");
  const std::string_view step = trim(line.substr(0, note));
  const bool is_judgment = step.starts_with("hand off") || step.contains(" = ask");
  return html(R"(<div class="step {}"><span>{}</span><span class="evidence">{}</span></div>)",
              is_judgment           ? "judgment"
              : step.ends_with(':') ? "control"
                                    : "call",
              step, note == std::string_view::npos ? "" : line.substr(note + 4));
}

// The listing's indents become nested lists, so that the two cannot differ.
Html draw_procedure(const std::string& listing) {
  Html drawn;
  std::vector<size_t> indents;
  const auto close_deeper_than = [&](size_t depth) {
    for (; !indents.empty() && indents.back() + 1 > depth; indents.pop_back()) {
      drawn += html("</ol>");
    }
  };
  for (const std::string_view line : split(listing, "\n")) {
    const size_t indent = line.find_first_not_of(' ');
    close_deeper_than(indent + 1);
    if (indents.empty() || indents.back() < indent) {
      indents.push_back(indent);
      drawn += html("<ol>");
    }
    drawn += html("<li>{}\n", draw_step(line));
  }
  close_deeper_than(0);
  return drawn;
}

Html draw_habit(const habit::Habit& habit) {
  Html rules;
  const auto add = [&](const std::string& when, const habit::Evidence& evidence) {
    rules += html(
        R"(<div class="rule"><span>{}</span><span class="evidence"><meter value="{}"></meter>{}</span></div>)",
        when, evidence.chance, describe(evidence));
  };
  for (const habit::Rule& rule : habit.rules) {
    add(describe_tests(rule), rule.evidence);
  }
  if (habit.scorecard.is_used()) {
    add(describe_weights(habit.scorecard), habit.scorecard.evidence);
  }
  return html("<article><h3>{}</h3><p class=\"legend\">{}</p>{}</article>\n", describe(habit),
              describe_preconditions(habit), rules);
}

}  // namespace

std::string draw_package(const Package& package, const habit::Habits& habits,
                         const TableRows& facts) {
  const std::string_view name = package.manifest["name"].text();
  Html rows;
  for (const auto& fact : facts) {
    rows += html("<dt>{}</dt><dd>{}</dd>\n", fact[0], fact[1]);
  }
  Html drawn = html(habits.habits.empty() ? "<p>It has none.</p>" : "");
  for (const habit::Habit& habit : habits.habits) {
    drawn += draw_habit(habit);
  }
  return whole_page(name, style,
                    fill_page(form, {{"name", as_text(name)},
                                     {"facts", rows},
                                     {"procedure", draw_procedure(package.listing())},
                                     {"habits", drawn}}));
}

}  // namespace hame::package
