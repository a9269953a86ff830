// Expressions that give, in every walk, the value that the walk went on to use.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// What one argument was in each walk; missing where it was left out.
struct Targets {
  std::string name;
  Walks walks;
  std::vector<Value> values;

  static Targets of(const Draft& draft, const Walks& walks, std::string_view argument);

  // The first walk that has the argument.
  size_t first() const;

  bool is_constant() const;
  bool is_always_given() const;
  bool are_given_by(const Expression& expression) const;

  // Whether values that match these by chance would be a surprise. `field` is the source's name.
  bool are_telling(std::string_view field) const;

  template <class Make>
  Targets mapped(std::string part_name, Make make) const {
    Targets part{std::move(part_name), walks, values};
    std::ranges::transform(values, part.values.begin(), make);
    return part;
  }
};

// The refs that give the value of the walk at `index`, likeliest first.
std::vector<Expression> refs_to(const Draft& draft, const Targets& targets, size_t index);

// A ref that holds in every walk, and is unlikely to by chance.
std::optional<Expression> find_ref(const Draft& draft, const Targets& targets);

// A string made of known values and fixed text.
std::optional<Expression> find_template(const Draft& draft, const Targets& targets);

// A part of a known string, found by the text around it.
std::optional<Expression> find_excerpt(const Draft& draft, const Targets& targets);

}  // namespace hame::staticize
