#include "tree.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace hame::habit {
namespace {

constexpr size_t deepest = 7;
constexpr size_t finalists = 8;

using Sample = std::vector<Drawn>;

struct Mass {
  double right = 0;
  double all = 0;

  void operator+=(const Mass& more) {
    right += more.right;
    all += more.all;
  }
  Mass operator-(const Mass& less) const { return {right - less.right, all - less.all}; }

  // The log loss of these examples, if each is given this chance.
  double loss(double chance) const {
    chance = std::clamp(chance, 1e-9, 1 - 1e-9);
    return -right * std::log(chance) - (all - right) * std::log(1 - chance);
  }
  double own_loss() const { return all > 1e-9 ? loss(right / all) : 0; }
};

Mass mass_of(const Drawn& one) {
  return {one.example->is_right ? one.weight : 0, one.weight};
}

struct Split {
  Cut cut;
  double gain = 0;
  double price = 0;
};

class Grower {
 public:
  Grower(const Lexicon& lexicon, size_t fewest_tasks)
      : lexicon_(lexicon), fewest_tasks_(fewest_tasks), columns_(lexicon.names.size()) {}

  // Splits are chosen on the sample, and a leaf's evidence is from all of its examples.
  void grow(const Sample& sample, const Examples& examples, const std::vector<Test>& tests,
            size_t depth) {
    const auto split = depth < deepest ? best_split(sample) : std::nullopt;
    if (!split) {
      leaves.push_back({{tests, weigh(examples)}, examples});
      return;
    }
    for (const bool holds : {true, false}) {
      const Cut cut{split->cut.sign, split->cut.least, holds};
      Sample drawn;
      Examples all;
      std::ranges::copy_if(sample, std::back_inserter(drawn),
                           [&](const Drawn& one) { return cut.passes(*one.example); });
      std::ranges::copy_if(examples, std::back_inserter(all),
                           [&](const Example* one) { return cut.passes(*one); });
      std::vector<Test> longer = tests;
      const std::string& sign = lexicon_.names[cut.sign];
      std::erase_if(longer,
                    [&](const Test& test) { return test.sign == sign && test.holds == holds; });
      longer.push_back({sign, cut.least, holds});
      grow(drawn, all, longer, depth + 1);
    }
  }

  std::vector<Learned> leaves;

 private:
  // The mass at each value of one sign. Most signs have one value, and others few.
  using Column = std::vector<std::pair<float, Mass>>;

  void count(const Marks& marks, const Mass& mass) {
    constexpr long looked_at = 8;
    for (const auto& [sign, value] : marks) {
      Column& column = columns_[sign];
      if (column.empty()) {
        used_.push_back(sign);
      }
      const auto end = column.begin() + std::min(std::ssize(column), looked_at);
      const auto same = std::find_if(column.begin(), end,
                                     [value](const auto& cell) { return cell.first == value; });
      (same == end ? column.emplace_back(value, Mass()) : *same).second += mass;
    }
  }

  // In nats.
  double price_of(uint32_t sign, size_t values) const {
    constexpr std::array by_kind{2.0, 5.0, 8.0};
    return by_kind.at(static_cast<size_t>(kind_of(lexicon_.names[sign]))) +
           std::log(static_cast<double>(values));
  }

  std::vector<Split> promising_splits(const Sample& sample, const Mass& total) {
    Mass sharing;
    for (size_t i = 0; i < sample.size(); ++i) {
      const Example& example = *sample[i].example;
      count(example.own, mass_of(sample[i]));
      sharing += mass_of(sample[i]);
      if (example.shared &&
          (i + 1 == sample.size() || sample[i + 1].example->shared != example.shared)) {
        count(*example.shared, std::exchange(sharing, {}));
      }
    }
    std::vector<Split> splits;
    const double before = total.own_loss();
    for (const uint32_t sign : used_) {
      Column& column = columns_[sign];
      std::ranges::sort(column, std::greater(), &Column::value_type::first);
      Split best;
      Mass above;
      for (size_t i = 0; i < column.size(); ++i) {
        above += column[i].second;
        const float value = column[i].first;
        const float next = i + 1 < column.size() ? column[i + 1].first : value - 1;
        const double gain = next == value || above.all < 1
                                ? 0
                                : before - above.own_loss() - (total - above).own_loss();
        if (gain > best.gain) {
          best = {{sign, value - next <= 1 ? value : (value + next) / 2}, gain};
        }
      }
      best.price = best.gain > 1 ? price_of(sign, column.size()) : best.gain;
      if (best.gain > best.price) {
        splits.push_back(best);
      }
      column.clear();
    }
    used_.clear();
    std::ranges::stable_sort(splits, std::greater(),
                             [](const Split& split) { return split.gain - split.price; });
    splits.resize(std::min(splits.size(), finalists));
    return splits;
  }

  // Each task is predicted from the others.
  static double loss_across_tasks(const std::map<uint32_t, Mass>& tasks, double prior) {
    Mass total;
    for (const auto& [task, mass] : tasks) {
      total += mass;
    }
    double loss = 0;
    for (const auto& [task, mass] : tasks) {
      const Mass others = total - mass;
      loss += mass.loss((others.right + prior) / (others.all + 1));
    }
    return loss;
  }

  std::optional<Split> best_split(const Sample& sample) {
    Mass total;
    std::map<uint32_t, Mass> tasks;
    for (const Drawn& one : sample) {
      total += mass_of(one);
      tasks[one.example->task] += mass_of(one);
    }
    if (total.right == 0 || total.right == total.all) {
      return std::nullopt;
    }
    const double prior = total.right / total.all;
    const double before = loss_across_tasks(tasks, prior);
    std::optional<Split> best;
    for (Split split : promising_splits(sample, total)) {
      std::array<std::map<uint32_t, Mass>, 2> sides;
      for (const Drawn& one : sample) {
        sides.at(split.cut.passes(*one.example) ? 1 : 0)[one.example->task] += mass_of(one);
      }
      split.gain = before - loss_across_tasks(sides[0], prior) -
                   loss_across_tasks(sides[1], prior) - split.price;
      if (std::min(sides[0].size(), sides[1].size()) >= fewest_tasks_ &&
          split.gain > (best ? best->gain : 0)) {
        best = split;
      }
    }
    return best;
  }

  const Lexicon& lexicon_;
  size_t fewest_tasks_;
  std::vector<Column> columns_;
  std::vector<uint32_t> used_;
};

}  // namespace

std::vector<Learned> grow_tree(const Examples& examples, const Lexicon& lexicon,
                               size_t fewest_tasks) {
  Grower grower(lexicon, fewest_tasks);
  grower.grow(draw(examples), examples, {}, 0);
  return std::move(grower.leaves);
}

}  // namespace hame::habit
