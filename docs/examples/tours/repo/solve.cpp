// Reads a count and that many points, and prints the order of a short round trip through them.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

constexpr int starts = 1;
constexpr int reversal_passes = 0;
constexpr int longest_shift = 0;

using Tour = std::vector<int>;

std::vector<double> xs;
std::vector<double> ys;

double distance(int a, int b) {
  return std::sqrt((xs[a] - xs[b]) * (xs[a] - xs[b]) + (ys[a] - ys[b]) * (ys[a] - ys[b]));
}

double length(const Tour& tour) {
  double sum = distance(tour.back(), tour.front());
  for (size_t i = 1; i < tour.size(); ++i) {
    sum += distance(tour[i - 1], tour[i]);
  }
  return sum;
}

Tour nearest_neighbour(int first) {
  Tour tour(xs.size());
  std::iota(tour.begin(), tour.end(), 0);
  std::swap(tour[0], tour[first]);
  for (auto next = tour.begin() + 1; next != tour.end(); ++next) {
    const auto is_nearer = [&](int a, int b) {
      return distance(next[-1], a) < distance(next[-1], b);
    };
    std::iter_swap(next, std::min_element(next, tour.end(), is_nearer));
  }
  return tour;
}

// 2-opt: reverses a stretch wherever that is shorter.
void reverse_stretches(Tour& tour) {
  for (auto a = tour.begin(); a + 1 != tour.end(); ++a) {
    for (auto b = a + 2; b < tour.end(); ++b) {
      const int after = b + 1 == tour.end() ? tour.front() : b[1];
      if (distance(*a, *b) + distance(a[1], after) < distance(*a, a[1]) + distance(*b, after)) {
        std::reverse(a + 1, b + 1);
      }
    }
  }
}

// Or-opt: moves a stretch of `size` points further on wherever that is shorter.
void shift_stretches(Tour& tour, int size) {
  for (auto a = tour.begin() + 1; tour.end() - a > size + 1; ++a) {
    for (auto b = a + size; b + 1 != tour.end(); ++b) {
      const int last = a[size - 1];
      if (distance(a[-1], a[size]) + distance(*b, *a) + distance(last, b[1]) <
          distance(a[-1], *a) + distance(last, a[size]) + distance(*b, b[1])) {
        std::rotate(a, a + size, b + 1);
      }
    }
  }
}

}  // namespace

int main() {
  int count = 0;
  if (std::scanf("%d", &count) != 1) {
    return 1;
  }
  for (double x = 0, y = 0; std::scanf("%lf %lf", &x, &y) == 2;) {
    xs.push_back(x);
    ys.push_back(y);
  }
  Tour best;
  for (int start = 0; start < starts; ++start) {
    Tour tour = nearest_neighbour(start % count);
    for (int pass = 0; pass < reversal_passes; ++pass) {
      reverse_stretches(tour);
      for (int size = 1; size <= longest_shift; ++size) {
        shift_stretches(tour, size);
      }
    }
    if (best.empty() || length(tour) < length(best)) {
      best = tour;
    }
  }
  for (const int point : best) {
    std::printf("%d\n", point);
  }
}
