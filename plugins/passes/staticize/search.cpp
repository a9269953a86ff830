#include "search.hpp"

#include <hame/base/text.hpp>

#include "particulars.hpp"

namespace hame::staticize {
namespace {

constexpr size_t most_places = 48;
constexpr size_t deepest = 12;

class Search {
 public:
  Search(Path start, const Wanted& is_wanted) : path_(std::move(start)), is_wanted_(is_wanted) {}

  void visit(Value value, bool is_addressable) {
    if (value && is_wanted_(value)) {
      found.push_back({path_, value, is_addressable});
    }
    value = value.decoded();
    if (!value.is_container() || path_.steps.size() >= deepest) {
      return;
    }
    for (size_t i = 0; i < value.size() && found.size() < most_places; ++i) {
      if (value.is_array()) {
        descend(Step::index(static_cast<int64_t>(i)), value.at(i), is_addressable);
      } else if (const Value key = value.key_at(i); !is_data_key(key.text())) {
        descend(Step::key(key), value.at(i), is_addressable);
      } else {
        descend({Step::Type::each}, value.at(i), false);
        descend({Step::Type::each_key}, key, false);
      }
    }
  }

  std::vector<Place> found;

 private:
  void descend(Step step, Value value, bool is_addressable) {
    path_.steps.push_back(step);
    visit(value, is_addressable);
    path_.steps.pop_back();
  }

  Path path_;
  const Wanted& is_wanted_;
};

}  // namespace

std::vector<Place> places_in(const Path& path, Value value, const Wanted& is_wanted) {
  Search search(path, is_wanted);
  search.visit(value, true);
  return std::move(search.found);
}

std::vector<Place> places_of(const Draft& draft, const Walk& walk, const Wanted& is_wanted) {
  std::vector<Place> places;
  for (const Slot slot : draft.visible(&walk)) {
    std::ranges::move(places_in({slot}, walk.board[slot], is_wanted), std::back_inserter(places));
  }
  return places;
}

Steps generalized(std::span<const Step> steps) {
  Steps general(steps.begin(), steps.end());
  std::ranges::replace_if(
      general, [](Step step) { return step.type == Step::Type::index; }, Step{Step::Type::each});
  return general;
}

std::string last_name(const Draft& draft, const Path& path) {
  for (const Step step : path.steps | std::views::reverse) {
    if (step.type == Step::Type::key) {
      return draft.values[static_cast<ValueId>(step.operand)].str();
    }
  }
  return draft.name_of(path.root);
}

bool are_akin(std::string_view argument, std::string_view field) {
  const std::string a = lower(slug(argument));
  const std::string b = lower(slug(field));
  return !a.empty() && !b.empty() &&
         (a == b || a.ends_with("_" + b) || b.ends_with("_" + a) || b.ends_with("_" + a + "s"));
}

std::string row_name(const Draft& draft, const Path& list) {
  std::string name = slug(last_name(draft, list));
  if (name.size() < 4 || !name.ends_with('s') || name.ends_with("ss")) {
    return "row";
  }
  return name.ends_with("ies") ? name.substr(0, name.size() - 3) + "y"
                               : name.substr(0, name.size() - 1);
}

}  // namespace hame::staticize
