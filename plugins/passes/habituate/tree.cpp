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

double knob(const char* name, double otherwise) {
  const char* v = getenv(name);
  return v ? atof(v) : otherwise;
}

constexpr size_t deepest = 7;
constexpr size_t finalists = 8;

using Examples = std::vector<const Example*>;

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

Mass mass_of(const Example& example) {
  return {example.is_right ? example.weight : 0, example.weight};
}

struct Split {
  uint32_t sign = 0;
  float least = 1;
  double gain = 0;

  bool passes(const Example& example) const {
    const auto has = [&](const Marks& marks) {
      const auto found = std::ranges::lower_bound(marks, sign, {}, &Marks::value_type::first);
      return found != marks.end() && found->first == sign && found->second >= least;
    };
    return has(example.own) || (example.shared && has(*example.shared));
  }
};

class Grower {
 public:
  Grower(const Lexicon& lexicon, size_t fewest_tasks)
      : lexicon_(lexicon), fewest_tasks_(fewest_tasks), columns_(lexicon.names.size()) {}

  void grow(const Examples& examples, const std::vector<Test>& tests) {
    const auto split = tests.size() < deepest ? best_split(examples) : std::nullopt;
    if (!split) {
      add_leaf(examples, tests);
      return;
    }
    for (const bool holds : {true, false}) {
      Examples side;
      std::ranges::copy_if(examples, std::back_inserter(side), [&](const Example* example) {
        return split->passes(*example) == holds;
      });
      std::vector<Test> longer = tests;
      const std::string& sign = lexicon_.names[split->sign];
      std::erase_if(longer,
                    [&](const Test& test) { return test.sign == sign && test.holds == holds; });
      longer.push_back({sign, split->least, holds});
      grow(side, longer);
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

  // The more signs there are of a kind, the likelier that one of them fits by luck.
  double price_of(uint32_t sign, size_t values) const {
    static const double words = knob("K_WORD", 8), fields = knob("K_FIELD", 5),
                        plain = knob("K_PLAIN", 2);
    const std::string& name = lexicon_.names[sign];
    const bool is_content = name.find("'s ") != std::string::npos ||
                            name.find(" gave ") != std::string::npos ||
                            name.find(" own ") != std::string::npos;
    const bool is_word = name.ends_with('"') && name.find(" is \"") == std::string::npos;
    return (is_word ? words : is_content ? fields : plain) + std::log(static_cast<double>(values));
  }

  std::vector<Split> promising_splits(const Examples& examples, const Mass& total) {
    Mass sharing;
    for (size_t i = 0; i < examples.size(); ++i) {
      const Example& example = *examples[i];
      count(example.own, mass_of(example));
      sharing += mass_of(example);
      if (example.shared &&
          (i + 1 == examples.size() || examples[i + 1]->shared != example.shared)) {
        count(*example.shared, std::exchange(sharing, {}));
      }
    }
    std::vector<Split> splits;
    const double before = total.own_loss();
    for (const uint32_t sign : used_) {
      Column& column = columns_[sign];
      std::ranges::sort(column, std::greater(), &Column::value_type::first);
      Split best{sign};
      Mass above;
      for (size_t i = 0; i < column.size(); ++i) {
        above += column[i].second;
        const float value = column[i].first;
        const float next = i + 1 < column.size() ? column[i + 1].first : value - 1;
        const double gain = next == value || above.all < 1
                                ? 0
                                : before - above.own_loss() - (total - above).own_loss();
        if (gain > best.gain) {
          best = {sign, value - next <= 1 ? value : (value + next) / 2, gain};
        }
      }
      if (best.gain > 1 && (best.gain -= price_of(sign, column.size())) > 0) {
        prices_[sign] = price_of(sign, column.size());
        splits.push_back(best);
      }
      column.clear();
    }
    used_.clear();
    std::ranges::stable_sort(splits, std::greater(), &Split::gain);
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

  std::optional<Split> best_split(const Examples& examples) {
    Mass total;
    std::map<uint32_t, Mass> tasks;
    for (const Example* example : examples) {
      total += mass_of(*example);
      tasks[example->task] += mass_of(*example);
    }
    if (total.right == 0 || total.right == total.all) {
      return std::nullopt;
    }
    const double prior = total.right / total.all;
    const double before = loss_across_tasks(tasks, prior);
    std::optional<Split> best;
    for (Split split : promising_splits(examples, total)) {
      std::array<std::map<uint32_t, Mass>, 2> sides;
      for (const Example* example : examples) {
        sides.at(split.passes(*example) ? 1 : 0)[example->task] += mass_of(*example);
      }
      split.gain = before - loss_across_tasks(sides[0], prior) -
                   loss_across_tasks(sides[1], prior) - prices_[split.sign];
      if (std::min(sides[0].size(), sides[1].size()) >= fewest_tasks_ &&
          split.gain > (best ? best->gain : 0)) {
        best = split;
      }
    }
    return best;
  }

  void add_leaf(const Examples& examples, const std::vector<Test>& tests) {
    Learned& leaf = leaves.emplace_back(Rule{tests});
    std::set<uint32_t> subjects;
    std::ranges::copy_if(examples, std::back_inserter(leaf.examples), [&](const Example* example) {
      return subjects.insert(example->subject).second;
    });
    weigh_evidence(leaf.rule, leaf.examples);
  }

  const Lexicon& lexicon_;
  size_t fewest_tasks_;
  std::vector<Column> columns_;
  std::vector<uint32_t> used_;
  std::map<uint32_t, double> prices_;
};

}  // namespace

Marks marks_of(const Signs& signs) {
  Marks marks;
  marks.reserve(signs.entries().size());
  for (const Signs::Entry& entry : signs.entries()) {
    marks.emplace_back(entry.number, entry.value);
  }
  std::ranges::sort(marks, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second > b.second;
  });
  marks.erase(std::ranges::unique(marks, {}, &Marks::value_type::first).begin(), marks.end());
  return marks;
}

void weigh_evidence(Rule& rule, const Examples& examples) {
  Mass mass;
  std::set<uint32_t> tasks;
  rule.right = 0;
  for (const Example* example : examples) {
    mass += mass_of(*example);
    if (example->is_right) {
      tasks.insert(example->task);
      ++rule.right;
    }
  }
  rule.tried = examples.size();
  rule.tasks = tasks.size();
  // As if one more task had shown it wrong, so that little evidence gives little chance.
  static const double k = knob("K_PRIOR", 1);
  rule.chance = mass.right / (mass.all + k);
}

std::vector<Learned> grow_tree(const std::vector<Example>& examples, const Lexicon& lexicon,
                               size_t fewest_tasks) {
  Examples all;
  all.reserve(examples.size());
  for (const Example& example : examples) {
    all.push_back(&example);
  }
  Grower grower(lexicon, fewest_tasks);
  grower.grow(all, {});
  return std::move(grower.leaves);
}

}  // namespace hame::habit
