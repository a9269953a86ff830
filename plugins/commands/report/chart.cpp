#include <algorithm>
#include <cmath>

#include <hame/journal/describe.hpp>

#include "figures.hpp"

namespace hame::campaign {
namespace {

constexpr const char* chart_form =
#include "chart.html.inc"
    ;

// In the units of chart.html's viewBox.
constexpr double left = 90;
constexpr double right = 880;
constexpr double top = 12;
constexpr double bottom = 276;
constexpr double unscored_row = 292;

// From round numbers at or beyond the values.
class Axis {
 public:
  Axis(double least, double most, double from, double to) : from_(from), to_(to) {
    const double size = std::max({std::abs(least), std::abs(most), 1e-300});
    const double span = most - least > 1e-12 * size ? most - least : std::max(size / 10, 1e-9);
    const double power = std::pow(10, std::floor(std::log10(span / 4)));
    const double ratio = span / 4 / power;
    step_ = power * (ratio > 5 ? 10 : ratio > 2 ? 5 : ratio > 1 ? 2 : 1);
    first_ = std::floor(least / step_);
    steps_ = std::max(std::ceil(most / step_) - first_, 1.0);
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (value / step_ - first_) / steps_;
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_ && std::isfinite(steps_); ++i) {
      values.push_back((first_ + i) * step_);
    }
    return values;
  }

 private:
  double from_;
  double to_;
  double step_;
  double first_;
  double steps_;
};

Html draw_point(const Attempt& attempt, double x, const Axis& scores) {
  Html mark = html(R"(<path d="M{:.1f} {}l8 8m0 -8l-8 8"/>)", x - 4, unscored_row - 4);
  if (const auto score = attempt.score()) {
    const double error = score->standard_error.value_or(0);
    mark = html(R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" r="4"/>)",
                x, scores.place(score->mean - error), scores.place(score->mean + error),
                scores.place(score->mean));
  }
  return html(R"(<a href="#{0}" class="{1}"><title>{0}: {1}, {2}</title>{3}</a>)",
              attempt.branch(), describe_state(attempt), describe(attempt.score()), mark);
}

}  // namespace

Html draw_chart(const State& state) {
  std::vector<const Attempt*> ended;
  std::vector<double> values;
  for (const Attempt& attempt : state.attempts) {
    if (const auto score = attempt.score(); score && attempt.end) {
      const double error = score->standard_error.value_or(0);
      values.insert(values.end(), {score->mean - error, score->mean + error});
    }
    if (attempt.end) {
      ended.push_back(&attempt);
    }
  }
  if (values.empty()) {
    return html("<p>Nothing has a score yet.</p>");
  }
  std::ranges::stable_sort(ended, {}, &Attempt::ended_at);
  const double unit = ended.back()->ended_at < 180 ? 1 : 60;
  const Axis times(0, ended.back()->ended_at / unit, left, right);
  const Axis scores(std::ranges::min(values), std::ranges::max(values), bottom, top);
  Html grid;
  for (const double tick : scores.ticks()) {
    grid += html(
        R"(<path class="grid" d="M{0} {2:.1f}H{1}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:.10g}</text>)",
        left, right, scores.place(tick), left - 10, scores.place(tick) + 4, tick);
  }
  for (const double tick : times.ticks()) {
    grid += html(R"(<text x="{:.1f}" y="316" text-anchor="middle">{:.10g}</text>)",
                 times.place(tick), tick);
  }
  Html points;
  Html best;
  for (const Attempt* attempt : ended) {
    const double x = times.place(attempt->ended_at / unit);
    points += draw_point(*attempt, x, scores);
    if (attempt->state() == AttemptState::accepted &&
        (attempt->number == 0 || attempt->end->beat_best)) {
      best += html(best.markup.empty() ? "M{:.1f} {:.1f}" : "H{:.1f}V{:.1f}", x,
                   scores.place(attempt->score()->mean));
    }
  }
  best += html(best.markup.empty() ? "" : "H{:.1f}", times.place(ended.back()->ended_at / unit));
  return fill_page(chart_form,
                   {{"grid", grid},
                    {"unit", as_text(unit == 1 ? "seconds" : "minutes")},
                    {"best", best},
                    {"points", points},
                    {"metric", as_text(state.metric)},
                    {"direction", as_text(state.launch->maximize ? "higher" : "lower")}});
}

}  // namespace hame::campaign
