#include <algorithm>

#include <hame/journal/describe.hpp>

#include "figures.hpp"

namespace hame::campaign {
namespace {

// As `git log --graph` does, it draws a line of descent straight down, and only what branches off
// it is indented. So a chain of a thousand improvements still fits the page.
class Tree {
 public:
  explicit Tree(const State& state)
      : state_(state), children_(state.attempts.size()), sizes_(state.attempts.size(), 1) {
    for (size_t number = state.experiments(); number > 0; --number) {
      const auto& proposal = state.attempts[number].proposal;
      const auto parent = static_cast<size_t>(proposal ? state.find(proposal->parent)->number : 0);
      children_[parent].insert(children_[parent].begin(), number);
      sizes_[parent] += sizes_[number];
    }
  }

  // The heaviest child continues the line.
  Html draw(size_t number, const std::string& first_twigs, const std::string& twigs) const {
    Html rows = row(number, first_twigs);
    while (!children_[number].empty()) {
      const auto& children = children_[number];
      const size_t heir =
          *std::max_element(children.rbegin(), children.rend(),
                            [&](size_t a, size_t b) { return sizes_[a] < sizes_[b]; });
      for (const size_t child : children) {
        rows += child == heir ? Html() : draw(child, twigs + "├─", twigs + "│ ");
      }
      number = heir;
      rows += row(number, twigs);
    }
    return rows;
  }

 private:
  Html row(size_t number, const std::string& twigs) const {
    const Attempt& attempt = state_.attempts[number];
    return html("<li><span class=\"twigs\">{}● </span>{} <span class=\"idea\">{}</span></li>\n",
                twigs, draw_label(state_, attempt), one_line(attempt.facts().proposal.idea, 140));
  }

  const State& state_;
  std::vector<std::vector<size_t>> children_;
  std::vector<size_t> sizes_;
};

}  // namespace

Html draw_label(const State& state, const Attempt& attempt) {
  const bool is_delivered = state.is_finished && state.solution->branch == attempt.branch();
  return html(R"(<a href="#{0}">{0}</a> <span class="state {1}">{1}</span> {2}{3})",
              attempt.branch(), describe_state(attempt),
              attempt.score() ? describe(attempt.score()) : "",
              is_delivered ? html(R"( <span class="state delivered">delivered</span>)") : Html());
}

Html draw_tree(const State& state) {
  return Tree(state).draw(0, "", "");
}

}  // namespace hame::campaign
