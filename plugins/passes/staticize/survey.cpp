#include "survey.hpp"

#include <array>
#include <cmath>
#include <unordered_set>
#include <utility>

#include <hame/base/text.hpp>

#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

using Cells = std::vector<Value>;

constexpr size_t longest_path = 5;
constexpr size_t most_keys = 64;
constexpr size_t most_members = 48;
constexpr size_t longest_category = 80;
constexpr size_t rarest_listed = 50;  // one row in so many

// What each kind of condition costs, in bits, before it is picked from its kind.
constexpr double step_cost = 0.05;
constexpr double absent_cost = 4;
constexpr double first_item_cost = 3;
constexpr double number_cost = 2;
constexpr double numeric_category_cost = 4;

template <class Make>
Cells map_cells(const Cells& cells, Make make) {
  Cells made(cells.size());
  std::ranges::transform(cells, made.begin(), make);
  return made;
}

bool varies(const Cells& cells) {
  return std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end();
}

bool is_one_short_line(std::string_view text) {
  return text.size() <= longest_category && !text.contains('\n');
}

bool is_sentence(Value cell) {
  return cell.is_string() && std::ranges::count(cell.text(), ' ') >= 3;
}

// The lines, clauses and table cells of a tool's text.
void list_fragments(Value text, std::vector<Value>& fragments) {
  for (const std::string_view piece : split(text.text().substr(0, 4096), "\n|;,.()")) {
    if (const std::string_view fragment = trim(piece);
        fragment.size() > 1 && fragment.size() <= longest_category) {
      fragments.push_back(text.values().string(fragment));
    }
  }
}

class Surveyor {
 public:
  Surveyor(const Walks& rows, size_t most_scalars)
      : rows_(rows), make_(rows[0]->board.values()), most_scalars_(most_scalars) {}

  void explore(const Path& path, Cells cells, double cost) {
    if (survey.scalars.size() >= most_scalars_ || std::ranges::none_of(cells, &Value::id)) {
      return;
    }
    const bool is_in_first_item = std::ranges::any_of(path.steps, is_position);
    if (is_in_first_item && path.steps.size() > 1 && !is_position(path.steps.back()) &&
        !is_position(path.steps.end()[-2])) {
      return;
    }
    size_t present = 0;
    bool has_null = false;
    bool has_container = false;
    for (Value& cell : cells) {
      cell = cell.decoded();
      present += cell ? 1 : 0;
      has_null = has_null || cell.is_null();
      has_container = has_container || cell.is_container();
    }
    if (has_null) {
      add_test(
          {Op::neq, {ref(path), constant(make_.null())}},
          [&](size_t row) { return cells[row] && !cells[row].is_null(); }, cost);
    } else if (present < cells.size()) {
      add_test(
          {Op::exists, {ref(path)}}, [&](size_t row) { return static_cast<bool>(cells[row]); },
          cost + step_cost);
    }
    // What lies inside something that is often absent mostly repeats whether it is there.
    if (present * rarest_listed < cells.size()) {
      return;
    }
    cost += present < cells.size() && path.steps.empty() ? absent_cost : 0;
    if (!has_container) {
      add_scalar(ref(path), cells, cost);
    } else if (path.steps.size() < longest_path) {
      const auto is_list = [](Value cell) {
        return cell.is_array() ||
               (cell.is_object() && cell.size() > 0 && is_data_key(cell.key_at(0).text()));
      };
      if (!is_in_first_item && std::ranges::any_of(cells, is_list)) {
        explore_list(path, cells, cost);
      }
      for (const Value key : fields_of(cells)) {
        explore(path / Step::key(key), map_cells(cells, [&](Value cell) { return cell[key]; }),
                cost + step_cost);
      }
    }
  }

  void add_members(const Sets& sets, size_t most) {
    for (Test& test : test_members(sets, rows_, most)) {
      survey.add_test(std::move(test));
    }
  }

  Survey survey;

 private:
  template <class Truth>
  void add_test(Expression condition, Truth is_true, double cost) {
    survey.add_test({std::move(condition), truth_of(rows_.size(), is_true), cost});
  }

  static std::vector<Value> fields_of(const Cells& cells) {
    std::vector<Value> keys;
    std::unordered_set<ValueId> seen;
    std::array<ValueId, most_keys>
        latest{};  // at each place, since rows mostly have the same keys
    for (const Value cell : cells) {
      for (size_t i = 0; cell.is_object() && i < std::min(cell.size(), most_keys); ++i) {
        const Value key = cell.key_at(i);
        if (std::exchange(latest[i], key.id()) != key.id() && seen.insert(key.id()).second &&
            keys.size() < most_keys && !is_data_key(key.text())) {
          keys.push_back(key);
        }
      }
    }
    return keys;
  }

  void explore_list(const Path& path, const Cells& cells, double cost) {
    if (!varies(cells)) {
      return;
    }
    const Expression count{Op::count, {ref(path)}};
    add_test(
        {Op::gt, {count, constant(make_.number(0))}},
        [&](size_t row) { return cells[row].size() > 0; }, cost);
    add_scalar(count,
               map_cells(cells,
                         [&](Value cell) {
                           return cell.is_container() ? make_.number(cell.size()) : Value();
                         }),
               cost + step_cost);
    const Path each = path / Step{Step::Type::each};
    const auto project = [&](const Path& projection, const auto& part_of) {
      const auto list = [&](Value cell, std::vector<Value>& parts) {
        for (const Value item : cell.items()) {
          if (const Value part = part_of(item)) {
            parts.push_back(part);
          }
        }
      };
      add_members(survey.sets.emplace_back(sets_of(ref(projection), cells, cost, list)),
                  most_members);
    };
    project(each, std::identity());
    for (const Value key : fields_of(map_cells(cells, [](Value cell) { return cell.at(0); }))) {
      project(each / Step::key(key), [&](Value item) { return item.decoded()[key]; });
    }
    explore(path / Step::index(0),
            map_cells(cells, [](Value cell) { return cell.is_array() ? cell.at(0) : Value(); }),
            cost + first_item_cost);
  }

  void add_scalar(const Expression& source, const Cells& cells, double cost) {
    if (std::ranges::none_of(source.path.steps, is_position)) {
      survey.scalars.push_back({source, cells, cost});
    }
    if (!varies(cells)) {
      return;
    }
    if (std::ranges::any_of(cells, is_sentence)) {
      add_members(sets_of(source, cells, cost, list_fragments), most_members);
    }
    const bool is_numeric = std::ranges::all_of(
        cells, [](Value cell) { return !cell || cell.is_null() || cell.is_number(); });
    if (is_numeric) {
      std::vector<double> numbers(cells.size());
      std::ranges::transform(cells, numbers.begin(),
                             [](Value cell) { return cell.is_number() ? cell.number() : NAN; });
      survey.quantities.push_back({{source, cells, cost + number_cost}, std::move(numbers)});
    }
    if (source.op == Op::ref) {
      add_category(source, cells, cost + (is_numeric ? numeric_category_cost : 0));
    }
  }

  void add_category(const Expression& source, const Cells& cells, double cost) {
    Category category{.source = source, .cost = cost};
    boost::unordered_flat_map<ValueId, uint32_t> code_of(cells.size());
    std::vector<size_t> counts;
    const Value null = make_.null();
    for (const Value cell : cells) {
      const auto [entry, is_new] =
          code_of.try_emplace((cell ? cell : null).identity(), counts.size());
      if (is_new) {
        category.values.push_back(cell ? cell : null);
        counts.push_back(0);
      }
      ++counts[category.codes.emplace_back(entry->second)];
    }
    for (uint32_t code = 0; code < counts.size(); ++code) {
      const Value value = category.values[code];
      const bool is_common =
          counts.size() <= most_members / 4 || counts[code] * rarest_listed >= cells.size();
      category.may_list.push_back(
          is_common && is_one_short_line(value.text()) &&
          may_test_for(value, rows_, [&](size_t row) { return category.codes[row] == code; }));
    }
    if (counts.size() < cells.size() &&
        std::count(category.may_list.begin(), category.may_list.end(), true) > 0) {
      survey.categories.push_back(std::move(category));
    }
  }

  const Walks& rows_;
  Values make_;
  size_t most_scalars_;
};

}  // namespace

void Survey::add_test(Test test) {
  if (std::ranges::adjacent_find(test.truth, std::not_equal_to()) != test.truth.end()) {
    tests.push_back(std::move(test));
  }
}

Cells cells_of(Slot slot, const Walks& rows) {
  Cells cells(rows.size());
  std::ranges::transform(rows, cells.begin(), [&](const Walk* row) { return row->board[slot]; });
  return cells;
}

Survey survey_words(Slot slot, const Walks& rows) {
  const auto list_words = [make = rows[0]->board.values()](Value text, std::vector<Value>& words) {
    for (const auto& word : words_of(text.text())) {
      words.push_back(make.string(word));
    }
  };
  Surveyor surveyor(rows, 0);
  surveyor.add_members(sets_of(ref(slot), cells_of(slot, rows), 0, list_words), 8 * most_members);
  return std::move(surveyor.survey);
}

std::shared_ptr<const Survey> Surveys::of_fields(Slot slot, const Walks& rows,
                                                 size_t most_scalars) {
  constexpr size_t most_cells_held = size_t{1} << 20;
  std::vector<uint32_t> key{slot};
  for (const Walk* row : rows) {
    key.insert(key.end(), {row->board[slot].id(), row->subject});
  }
  const auto is_whole = [&](const Survey& survey) { return survey.scalars.size() < most_scalars; };
  if (const auto known = whole_.find(key); known != whole_.end() && is_whole(*known->second)) {
    return known->second;
  }
  Surveyor surveyor(rows, most_scalars);
  surveyor.explore({slot}, cells_of(slot, rows), 0);
  auto survey = std::make_shared<const Survey>(std::move(surveyor.survey));

  if (is_whole(*survey)) {
    if (cells_held_ > most_cells_held) {
      *this = {};
    }
    cells_held_ += (rows.size() + 8) * (1 + survey->scalars.size() +
                                        2 * survey->quantities.size() + survey->categories.size());
    cells_held_ += (rows.size() / 128 + 24) * survey->tests.size();
    for (const Sets& sets : survey->sets) {
      cells_held_ += sets.members.size() + sets.bounds.size();
    }
    whole_.emplace(std::move(key), survey);
  }
  return survey;
}

}  // namespace hame::staticize
