// What is true of a moment in a conversation, as named numbers: `user said "exchange"` is 1, and
// `order_id: rows read` may be 2. Rules test them. A name is only hashed, unless a learner asks
// for it.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace hame::habit {

using Parts = std::initializer_list<std::string_view>;

// The parts of a name hash as their whole does.
uint64_t hash_of(Parts parts);

// Gives each name a small number.
struct Lexicon {
  boost::unordered_flat_map<uint64_t, uint32_t> numbers;
  std::vector<std::string> names;
};

class Signs {
 public:
  struct Entry {
    uint64_t key;
    float value;
    uint32_t number;  // in the lexicon, if there is one
  };

  explicit Signs(Lexicon* lexicon = nullptr) : lexicon_(lexicon) {}

  void add(Parts name, double value = 1);
  void add_if(bool is_true, Parts name) {
    if (is_true) {
      add(name);
    }
  }
  void add_all(const Signs& others) {
    entries_.insert(entries_.end(), others.entries_.begin(), others.entries_.end());
  }

  // The greatest that it was added with, or minus infinity.
  float value_of(uint64_t key) const;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  Lexicon* lexicon_;
  std::vector<Entry> entries_;
};

struct Test {
  std::string sign;
  float least = 1;
  bool holds = true;  // if not, the sign must be absent or below `least`
  uint64_t key = hash_of({sign});
};

struct Evidence {
  double chance = 0;
  size_t tasks = 0;  // in which it was right
  size_t right = 0;
  size_t tried = 0;
};

struct Rule {
  std::vector<Test> tests;
  Evidence evidence;
};

inline double chance_of(float score) {
  return 1 / (1 + std::exp(-score));
}

// Each test that holds adds its weight to the log of the odds.
struct Scorecard {
  struct Weight {
    Test test;
    float weight = 0;
  };

  float bias = 0;
  std::vector<Weight> weights;
  double least_chance = 1;
  Evidence evidence;

  bool is_used() const { return least_chance < 1; }

  // `score` needs the weights in this order.
  void sort();
  float score(const Signs& signs) const;
};

// The rule that applies, if any. The signs are those of both sets.
const Rule* find_rule(const std::vector<Rule>& rules, const Signs& own, const Signs& shared);

}  // namespace hame::habit
