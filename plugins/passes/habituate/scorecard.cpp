#include "scorecard.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace hame::habit {
namespace {

constexpr uint32_t folds = 4;
constexpr int epochs = 12;
constexpr float least_weight = 0.02F;

using Features = std::vector<uint32_t>;

// So that no threshold is one customer's own figure.
float rounded_down(float value) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(std::abs(value), 1.0F))) - 1);
  return static_cast<float>(std::floor(value / unit + 1e-3) * unit -
                            (std::abs(value) < 10 && value != std::floor(value) ? 1e-4 : 0));
}

// Each is that a sign reaches a threshold. The first is always true.
class FeatureSet {
 public:
  FeatureSet(const std::vector<Drawn>& drawn, const Lexicon& lexicon, size_t fewest_tasks)
      : of_sign_(lexicon.names.size()) {
    std::vector<Seen> seen(lexicon.names.size());
    for (const Drawn& one : drawn) {
      for_each_mark(*one.example, [&](uint32_t sign, float value) {
        seen[sign].add(one.example->task, value, fewest_tasks);
      });
    }
    for (uint32_t sign = 0; sign < seen.size(); ++sign) {
      for (const float least : seen[sign].tasks.size() < fewest_tasks ? std::vector<float>()
                                                                      : seen[sign].thresholds()) {
        of_sign_[sign].push_back(static_cast<uint32_t>(cuts.size()));
        cuts.push_back({sign, least});
        // The prior's variance: fields and words are many, so each is believed less.
        spreads.push_back(kind_of(lexicon.names[sign]) == SignKind::course ? 1.5F : 0.75F);
      }
    }
    drop_twins(drawn);
  }

  Features of(const Example& example) const {
    Features features{0};
    for_each_mark(example, [&](uint32_t sign, float value) {
      for (const uint32_t feature : of_sign_[sign]) {
        if (value >= cuts[feature].least) {
          features.push_back(feature);
        }
      }
    });
    return features;
  }

  std::vector<Cut> cuts{{}};
  std::vector<float> spreads{4};

 private:
  struct Seen {
    void add(uint32_t task, float value, size_t enough_tasks) {
      constexpr size_t most_values = 24;
      if (tasks.size() < enough_tasks && !std::ranges::contains(tasks, task)) {
        tasks.push_back(task);
      }
      if (values.size() < most_values && !std::ranges::contains(values, value)) {
        values.push_back(value);
      }
    }

    // The lowest few, since counts matter most there, and two above.
    std::vector<float> thresholds() {
      std::ranges::transform(values, values.begin(), rounded_down);
      std::ranges::sort(values);
      values.erase(std::ranges::unique(values).begin(), values.end());
      const auto& all = values;
      return all.size() <= 6 ? all : std::vector{all[0],
                                                 all[1],
                                                 all[2],
                                                 all[3],
                                                 all[all.size() / 2 + 1],
                                                 all[all.size() - 1 - all.size() / 8]};
    }

    std::vector<uint32_t> tasks;
    std::vector<float> values;
  };

  template <class Visit>
  static void for_each_mark(const Example& example, Visit visit) {
    for (const Marks* marks : {&example.own, example.shared}) {
      for (const auto& [sign, value] :
           marks ? std::span(*marks) : std::span<const Marks::value_type>()) {
        visit(sign, value);
      }
    }
  }

  // The words of a text that recurs would otherwise outvote all else.
  void drop_twins(const std::vector<Drawn>& drawn) {
    std::vector<uint64_t> prints(cuts.size());
    std::mt19937_64 random(1);
    for (const Drawn& one : drawn) {
      const uint64_t print = random();
      for (const uint32_t feature : of(*one.example)) {
        prints[feature] += print;
      }
    }
    std::unordered_map<uint64_t, uint32_t> kept;
    for (uint32_t feature = 0; feature < cuts.size(); ++feature) {
      uint32_t& best = kept.try_emplace(prints[feature], feature).first->second;
      best = spreads[feature] > spreads[best] ? feature : best;
    }
    for (Features& features : of_sign_) {
      std::erase_if(features, [&](uint32_t feature) { return kept[prints[feature]] != feature; });
    }
  }

  std::vector<Features> of_sign_;
};

// In several sums, so that each addition need not wait for the one before.
float score_of(const Features& features, const std::vector<float>& weights) {
  return std::transform_reduce(features.begin(), features.end(), 0.0F, std::plus(),
                               [&](uint32_t feature) { return weights[feature]; });
}

// The change that makes a row's residual equal to its truth less its chance, where each unit of it
// adds `reach` to the score. Newton's method, with a halving wherever that would overshoot.
float best_step(float score, float truth, float residual, float reach) {
  constexpr float close_enough = 3e-5F;
  constexpr int most_rounds = 20;
  float low = truth - 1 - residual;
  float high = truth - residual;
  float step = 0;
  for (int round = 0; round < most_rounds; ++round) {
    const auto chance = static_cast<float>(chance_of(score + reach * step));
    const float excess = residual + step - (truth - chance);
    const float change = -excess / (1 + reach * chance * (1 - chance));
    if (std::abs(change) < close_enough) {
      break;
    }
    (excess > 0 ? high : low) = step;
    step = 2 * std::abs(change) <= high - low ? step + change : (low + high) / 2;
  }
  return step;
}

// Dual coordinate ascent, which needs no learning rate. Each row keeps its residual.
std::vector<float> fit(const std::vector<Drawn>& drawn, const std::vector<Features>& rows,
                       const FeatureSet& set, uint32_t left_out) {
  std::vector<float> weights(set.cuts.size());
  std::vector<float> residuals(rows.size());
  std::vector<float> reaches(rows.size());
  std::vector<size_t> order;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (drawn[i].example->task % folds != left_out) {
      order.push_back(i);
      reaches[i] = drawn[i].weight * score_of(rows[i], set.spreads);
    }
  }
  std::minstd_rand random(1);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    for (size_t left = order.size(); left > 0; --left) {
      std::swap(order[random() % left], order[left - 1]);
      const size_t i = order[left - 1];
      const float step = best_step(score_of(rows[i], weights), drawn[i].example->is_right ? 1 : 0,
                                   residuals[i], reaches[i]);
      residuals[i] += step;
      for (const uint32_t feature : step == 0 ? std::span<const uint32_t>() : rows[i]) {
        weights[feature] += drawn[i].weight * step * set.spreads[feature];
      }
    }
  }
  return weights;
}

}  // namespace

Scorecard learn_scorecard(const Examples& examples, const Examples& undecided,
                          const Lexicon& lexicon, size_t fewest_tasks, const Bar& bar) {
  const std::vector<Drawn> drawn = draw(examples);
  const FeatureSet set(drawn, lexicon, fewest_tasks);
  std::vector<Features> rows;
  rows.reserve(drawn.size());
  for (const Drawn& one : drawn) {
    rows.push_back(set.of(*one.example));
  }
  std::array<std::vector<float>, folds> without;
  for (uint32_t fold = 0; fold < folds; ++fold) {
    without.at(fold) = fit(drawn, rows, set, fold);
  }
  Examples made;
  std::ranges::copy_if(undecided, std::back_inserter(made), [&](const Example* example) {
    return chance_of(score_of(set.of(*example), without.at(example->task % folds))) >=
           bar.least_chance;
  });
  Scorecard card{.least_chance = std::round(1000 * bar.least_chance) / 1000,
                 .evidence = weigh(made)};
  const Evidence& evidence = card.evidence;
  if (evidence.tasks < fewest_tasks || evidence.chance < bar.least_precision) {
    return {};
  }
  // Their mean does as well as one more fit to all tasks.
  for (uint32_t feature = 0; feature < set.cuts.size(); ++feature) {
    float sum = 0;
    for (const auto& weights : without) {
      sum += weights[feature];
    }
    const float weight = std::round(1000 * sum / folds) / 1000;
    if (feature == 0) {
      card.bias = weight;
    } else if (std::abs(weight) >= least_weight) {
      card.weights.push_back(
          {{lexicon.names[set.cuts[feature].sign], set.cuts[feature].least}, weight});
    }
  }
  card.sort();
  return card;
}

}  // namespace hame::habit
