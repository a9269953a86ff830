#include <cmath>

#include <hame/base/text.hpp>

#include "particulars.hpp"
#include "search.hpp"
#include "sources.hpp"

namespace hame::staticize {
namespace {

constexpr double telling_bits = 8;

// How surprising it is to meet this value by chance.
double bits_of(Value value) {
  if (value.is_number()) {
    return is_plain(value) ? std::log2(std::abs(value.number()) + 2) : telling_bits;
  }
  return (value.is_string() && value.text().size() > 1) || value.size() > 0 ? telling_bits : 0;
}

// A row that is always at one position, other than the first, may be so by chance.
bool has_sound_positions(const Path& path, const Targets& targets) {
  constexpr size_t enough_lists = 4;
  for (size_t i = 0; i < path.steps.size(); ++i) {
    if (path.steps[i].type == Step::Type::index && path.steps[i].operand != 0) {
      std::set<ValueId> lists;
      for (size_t w = 0; w < targets.walks.size() && lists.size() < enough_lists; ++w) {
        const Blackboard& board = targets.walks[w]->board;
        lists.insert(follow(board[path.root], std::span(path.steps).first(i), board).identity());
      }
      if (lists.size() < enough_lists) {
        return false;
      }
    }
  }
  return true;
}

// The same place, counted from the end of each list in which it is the last item.
Path from_the_end(Path path, const Blackboard& board) {
  for (size_t i = 0; i < path.steps.size(); ++i) {
    const Value list = follow(board[path.root], std::span(path.steps).first(i), board).decoded();
    if (path.steps[i] == Step::index(static_cast<int64_t>(list.size()) - 1)) {
      path.steps[i].operand = -1;
    }
  }
  return path;
}

// Refs that need a conversion, a count or a column of a list.
void add_derived_refs(const Draft& draft, const Walk& walk, Value target,
                      std::vector<Expression>& refs) {
  const auto is_respelled = [&](Value value) {
    return value.kind() != target.kind() && !target.text().empty() &&
           value.text() == target.text();
  };
  for (const Place& place : places_of(draft, walk, is_respelled)) {
    refs.push_back({target.is_number() ? Op::number : Op::text, {ref(place.path)}});
  }
  if (target.is_number()) {
    for (const Place& place : places_of(draft, walk, [&](Value value) {
           return value.is_array() && static_cast<double>(value.size()) == target.number();
         })) {
      refs.push_back({Op::count, {ref(place.path)}});
    }
  } else if (target.is_array() && target.size() > 0) {
    for (const Place& place :
         places_of(draft, walk, [&](Value value) { return value == target.at(0); })) {
      refs.push_back(ref(Path{place.path.root, generalized(place.path.steps)}));
    }
  }
}

const Path& path_of(const Expression& source) {
  return source.op == Op::ref ? source.path : source.operands.front().path;
}

}  // namespace

Targets Targets::of(const Draft& draft, const Walks& walks, std::string_view argument) {
  Targets targets{std::string(argument), walks};
  for (const Walk* walk : walks) {
    targets.values.push_back(draft.arguments(*walk)[argument]);
  }
  return targets;
}

size_t Targets::first() const {
  const auto is_empty = [](Value value) {
    return !value || value.is_null() || (value.is_container() && value.size() == 0);
  };
  auto found = std::ranges::find_if_not(values, is_empty);
  found = found != values.end() ? found : std::ranges::find_if(values, &Value::id);
  return found == values.end() ? 0 : static_cast<size_t>(found - values.begin());
}

bool Targets::is_constant() const {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

bool Targets::is_always_given() const {
  return !std::ranges::contains(values, Value());
}

bool Targets::are_given_by(const Expression& expression) const {
  return std::ranges::equal(walks, values, [&](const Walk* walk, Value value) {
    return evaluate(expression, walk->board) == value;
  });
}

bool Targets::are_telling(std::string_view field) const {
  std::map<ValueId, double> counts;
  double own_bits = 0;
  for (const Value value : values) {
    own_bits += ++counts[value.identity()] == 1 ? bits_of(value) : 0;
  }
  double pattern_bits = 0;
  for (const auto& [value, count] : counts) {
    pattern_bits += count * std::log2(static_cast<double>(values.size()) / count);
  }
  return are_akin(name, field) || std::max(own_bits, pattern_bits) >= telling_bits;
}

std::vector<Expression> refs_to(const Draft& draft, const Targets& targets, size_t index) {
  const Walk& walk = *targets.walks[index];
  const Value target = targets.values[index];
  std::vector<Expression> refs;
  for (const Place& place : places_of(draft, walk, [&](Value value) { return value == target; })) {
    if (place.is_addressable) {
      refs.push_back(ref(place.path));
      if (const Path last = from_the_end(place.path, walk.board); last != place.path) {
        refs.push_back(ref(last));
      }
    }
  }
  add_derived_refs(draft, walk, target, refs);
  std::erase_if(
      refs, [&](const Expression& source) { return !(evaluate(source, walk.board) == target); });
  std::ranges::stable_sort(refs, {}, [&](const Expression& source) {
    const Path& path = path_of(source);
    const bool is_source_itself =
        draft.is_input(path.root) || std::ranges::contains(draft.rows, path.root);
    return std::tuple(source.op != Op::ref, std::ranges::count_if(path.steps, is_position),
                      !is_source_itself, !are_akin(targets.name, last_name(draft, path)));
  });
  return refs;
}

std::optional<Expression> find_ref(const Draft& draft, const Targets& targets) {
  for (const Expression& source : refs_to(draft, targets, targets.first())) {
    const Path& path = path_of(source);
    if (targets.are_given_by(source) &&
        (draft.decisions.contains(path.root) || targets.are_telling(last_name(draft, path))) &&
        has_sound_positions(path, targets)) {
      return source;
    }
  }
  return std::nullopt;
}

}  // namespace hame::staticize
