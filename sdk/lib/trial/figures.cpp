#include <cmath>
#include <random>

#include <hame/base/table.hpp>
#include <hame/trial/figures.hpp>

namespace hame::trial {
namespace {

struct Ratio {
  double part = 0;
  double whole = 0;

  void operator+=(const Ratio& more) {
    part += more.part;
    whole += more.whole;
  }
  double value() const { return whole > 0 ? part / whole : 0; }
};

struct Figure {
  const char* key;
  const char* label;
  bool is_share;
  Ratio (*of)(const Outcome&);
};

constexpr std::array all_figures{
    Figure{"calls_served", "Habits: calls served", true,
           [](const Outcome& o) { return Ratio{o.helped.served, o.alone.calls}; }},
    Figure{"turns_saved", "  model turns saved", true,
           [](const Outcome& o) { return Ratio{o.alone.turns - o.helped.turns, o.alone.turns}; }},
    Figure{
        "net_tokens_saved", "  net tokens saved", true,
        [](const Outcome& o) { return Ratio{o.alone.tokens - o.helped.tokens, o.alone.tokens}; }},
    Figure{"wasted_reads", "  wasted reads an episode", false,
           [](const Outcome& o) { return Ratio{o.helped.wasted, 1}; }},
    Figure{"procedure_calls", "Procedure: calls with no model", true,
           [](const Outcome& o) { return Ratio{o.procedure_calls, o.alone.calls}; }},
    Figure{"episodes_reproduced", "  episodes reproduced", true,
           [](const Outcome& o) { return Ratio{o.reproduced, 1}; }},
    Figure{"wrong_writes", "  episodes with a wrong write", true,
           [](const Outcome& o) { return Ratio{o.wrong_writes, 1}; }},
    Figure{"picks_right", "  the model's picks as recorded", true,
           [](const Outcome& o) { return Ratio{o.right_picks, o.picks}; }}};

std::vector<Ratio> by_task(const Outcomes& outcomes, const Figure& figure) {
  std::map<uint32_t, Ratio> sums;
  for (const Outcome& outcome : outcomes) {
    sums[outcome.task] += figure.of(outcome);
  }
  std::vector<Ratio> tasks;
  tasks.reserve(sums.size());
  for (const auto& [task, ratio] : sums) {
    tasks.push_back(ratio);
  }
  return tasks;
}

// Of the first, less the second if it has any.
Value estimate(const std::vector<Ratio>& first, const std::vector<Ratio>& second, bool is_share,
               Values make) {
  constexpr size_t resamples = 400;
  Ratio total;
  const auto value_with = [&](auto task_at) {
    Ratio other;
    total = {};
    for (size_t i = 0; i < first.size(); ++i) {
      const size_t task = task_at(i);
      total += first[task];
      other += second.empty() ? Ratio() : second[task];
    }
    return total.value() - other.value();
  };
  std::minstd_rand random(1);
  std::vector<double> values(resamples);
  std::ranges::generate(
      values, [&] { return value_with([&](size_t) { return random() % first.size(); }); });
  std::ranges::sort(values);
  double low = values[resamples / 40];
  double high = values[resamples - 1 - resamples / 40];
  const double value = value_with([](size_t i) { return i; });
  // Resampling cannot show what was never seen. None in n tasks still allows about 3 in n.
  if (const double unseen = std::min(3 / static_cast<double>(first.size()), 1.0);
      is_share && second.empty() && low == high) {
    low = value == 1 ? 1 - unseen : low;
    high = value == 0 ? unseen : high;
  }
  const auto rounded = [&](double number) {
    return make.number(std::round(10'000 * number) / 10'000 + 0.0);
  };
  return total.whole == 0
             ? Value()
             : make.object(
                   {{"value", rounded(value)}, {"low", rounded(low)}, {"high", rounded(high)}});
}

Value column(const Outcomes& outcomes, const Outcomes& less, Values make) {
  std::vector<Values::Field> fields;
  fields.reserve(all_figures.size());
  for (const Figure& figure : all_figures) {
    fields.emplace_back(figure.key, estimate(by_task(outcomes, figure), by_task(less, figure),
                                             figure.is_share, make));
  }
  return outcomes.empty() ? Value() : make.object(fields);
}

std::string cell(Value estimate, bool is_share) {
  const auto shown = [&](const char* key) {
    return is_share ? fmt::format("{:.1f}", 100 * estimate[key].number())
                    : fmt::format("{:.2f}", estimate[key].number());
  };
  return estimate ? fmt::format("{}{} ({} to {})", shown("value"), is_share ? "%" : "",
                                shown("low"), shown("high"))
                  : "";
}

}  // namespace

Value figures_of(const Trial& trial, Values make) {
  const Outcomes& first = trial.contenders.front();
  const Outcomes second = trial.contenders.size() > 1 ? trial.contenders[1] : Outcomes();
  double picks = 0;
  for (const Outcome& outcome : first) {
    picks += outcome.picks;
  }
  return make.object({{"episodes", make.number(first.size())},
                      {"tasks", make.number(trial.tasks)},
                      {"folds", make.number(trial.folds)},
                      {"picks", make.number(picks)},
                      {"package", column(first, {}, make)},
                      {"against", column(second, {}, make)},
                      {"difference", second.empty() ? Value() : column(first, second, make)},
                      {"baseline", column(trial.baseline, {}, make)}});
}

void print_figures(Value figures, std::string_view indent) {
  TableRows rows{{""}};
  for (const Figure& figure : all_figures) {
    if (figures["package"][figure.key]) {
      rows.push_back({figure.label});
    }
  }
  for (const auto& [key, title] : {std::pair{"package", "This (95% interval)"},
                                   {"against", "Against"},
                                   {"difference", "Difference"},
                                   {"baseline", "Commonest sequence"}}) {
    if (figures[key]) {
      rows[0].emplace_back(title);
      for (size_t row = 0; const Figure& figure : all_figures) {
        if (figures["package"][figure.key]) {
          rows[++row].push_back(cell(figures[key][figure.key], figure.is_share));
        }
      }
    }
  }
  print_table(rows, indent);
}

}  // namespace hame::trial
