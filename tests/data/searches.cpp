// Drives the C++ of the contest skills, which the test pastes into blocks.hpp.

#include <array>

#include "blocks.hpp"

// A round trip through points on a line, which at best goes out and back.
struct Tour {
  struct Move {
    int from, to, delta;
  };
  static constexpr int kSize = 30;
  static inline int lowest = 1 << 30;
  std::array<int, kSize> at{};
  int cost = 0;

  Tour() {
    for (int i = 0; i < kSize; ++i) {
      at[i] = i * 13 % kSize;
    }
    cost = length();
  }
  int gap(int i, int j) const { return std::abs(at[i % kSize] - at[j % kSize]); }
  int length() const {
    int sum = 0;
    for (int i = 0; i < kSize; ++i) {
      sum += gap(i, i + 1);
    }
    return sum;
  }
  Move propose(Random& random) const {
    const int i = 1 + random.below(kSize - 1);
    const int j = i + random.below(kSize - i);
    return {i, j, gap(i - 1, j) + gap(i, j + 1) - gap(i - 1, i) - gap(j, j + 1)};
  }
  void apply(Move move) {
    std::reverse(at.begin() + move.from, at.begin() + move.to + 1);
    cost += move.delta;
    lowest = std::min(lowest, cost);
  }
};

// Filling a bag of 10. The first thing is a trap, which a narrow beam escapes only if it drops the
// duplicates that the empty things make.
struct Bag {
  static constexpr std::array kSizes{6, 0, 0, 0, 5, 5};
  int turn = 0;
  int load = 0;

  void expand(auto offer) const {
    for (int take = 0; take < 2; ++take) {
      if (const int next = load + take * kSizes[turn]; next <= 10) {
        offer(take, next, next);
      }
    }
  }
  void apply(int take) { load += take * kSizes[turn++]; }
};

bool draws_are_even(Random& random) {
  std::array<int, 5> counts{};
  for (int i = 0; i < 5000; ++i) {
    ++counts.at(random.below(5));
    ++counts.at(static_cast<int>(5 * random.unit()));
  }
  return std::ranges::min(counts) > 1850 && std::ranges::max(counts) < 2150;
}

int main() {
  use_fast_streams();
  Random random{0};
  std::cout << "first random number: " << std::hex << random.next() << std::dec;
  std::cout << "\ndraws are even: " << draws_are_even(random);

  Marks marks(2);
  std::cout << "\nmarks: " << marks.insert(1) << marks.insert(1);
  marks.clear();
  std::cout << marks.insert(1);

  const auto by_count = [batches = 0]() mutable { return batches++ / 200.0; };
  const Tour hot = anneal(Tour{}, random, by_count, 1000, 1000);
  std::cout << "\na hot run returns its record: " << (hot.length() == Tour::lowest);
  std::cout << "\ncooled tour: " << anneal(Tour{}, random, by_count, 10, 0.1).length();

  std::cout << "\ngreedy load: " << beam_search(Bag{}, 6, 1).load;
  std::cout << "\nbeam load: " << beam_search(Bag{}, 6, 3).load;
  std::cout << "\nthe clock runs: " << (elapsed() > 0) << '\n';
}
