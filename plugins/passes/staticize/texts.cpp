// Arguments that are built from known values, or cut out of known text.
#include <hame/base/text.hpp>

#include "particulars.hpp"
#include "search.hpp"
#include "sources.hpp"

namespace hame::staticize {
namespace {

constexpr size_t most_attempts = 8;

bool may_keep_text(std::string_view text, const Draft& draft, const Targets& targets) {
  // A capital that starts a sentence does not make a name.
  std::string inner(text);
  for (size_t i = 0; i < inner.size(); ++i) {
    if (is_upper(inner[i]) &&
        (i == 0 || (i > 1 && inner[i - 1] == ' ' && !is_word_character(inner[i - 2]) &&
                    inner[i - 2] != ','))) {
      inner[i] = 'x';
    }
  }
  return may_keep(draft.values.string(inner), count_subjects(targets.walks));
}

// The known values that stand in every target, longest first, with their text in one walk.
std::vector<Place> pieces_of(const Draft& draft, const Targets& targets, size_t index) {
  const auto is_inside = [](Value piece, Value text) {
    return (piece.is_string() || piece.is_number()) && !piece.text().empty() &&
           text.text().contains(piece.text());
  };
  auto pieces = places_of(draft, *targets.walks[index],
                          [&](Value value) { return is_inside(value, targets.values[index]); });
  const size_t subjects = count_subjects(targets.walks);
  std::erase_if(pieces, [&](const Place& piece) {
    Targets held{"", targets.walks};
    for (size_t i = 0; piece.is_addressable && i < targets.walks.size(); ++i) {
      if (!is_inside(held.values.emplace_back(resolve(piece.path, targets.walks[i]->board)),
                     targets.values[i])) {
        return true;
      }
    }
    // What is the same for everybody is just part of the text.
    return !piece.is_addressable || !held.are_telling("") ||
           (held.is_constant() && (may_keep(piece.value, subjects) ||
                                   !has_token(targets.values[index].text(), piece.value.text())));
  });
  std::ranges::stable_sort(pieces, {}, [](const Place& piece) {
    return std::pair(-std::ssize(piece.value.text()),
                     std::ranges::count_if(piece.path.steps, is_position));
  });
  return pieces;
}

Expression template_from(std::string_view text, const std::vector<Place>& pieces, Values make) {
  Expression built{Op::text};
  size_t literal_start = 0;
  const auto end_literal = [&](size_t end) {
    if (end > literal_start) {
      built.operands.push_back(
          constant(make.string(text.substr(literal_start, end - literal_start))));
    }
  };
  for (size_t at = 0; at < text.size();) {
    const auto piece = std::ranges::find_if(
        pieces, [&](const Place& each) { return text.substr(at).starts_with(each.value.text()); });
    if (piece == pieces.end()) {
      ++at;
      continue;
    }
    end_literal(at);
    built.operands.push_back(ref(piece->path));
    literal_start = at += piece->value.text().size();
  }
  end_literal(text.size());
  return built;
}

// The ways to mark the start of what follows `before`: its last one, two and three words.
std::vector<std::string_view> openings(std::string_view before) {
  std::vector<std::string_view> found;
  for (size_t start = before.size(); start-- > 0 && found.size() < 3;) {
    if (start == 0 ||
        (is_word_character(before[start]) && !is_word_character(before[start - 1]))) {
      found.push_back(before.substr(start));
    }
  }
  return before.empty() ? std::vector{before} : found;
}

std::string_view first_character(std::string_view text) {
  size_t length = text.empty() ? 0 : 1;
  while (length < text.size() && (text[length] & 0xC0) == 0x80) {
    ++length;
  }
  return text.substr(0, length);
}

}  // namespace

std::optional<Expression> find_template(const Draft& draft, const Targets& targets) {
  if (!std::ranges::all_of(targets.values, &Value::is_string)) {
    return std::nullopt;
  }
  // In any one walk, two values may be equal, or one may stand in the fixed text, by chance.
  for (size_t index = 0; index < std::min(targets.walks.size(), most_attempts); ++index) {
    const auto pieces = pieces_of(draft, targets, index);
    if (pieces.empty()) {
      break;
    }
    Expression built = template_from(targets.values[index].text(), pieces, draft.values);
    const auto is_general = [&](const Expression& part) {
      return may_keep_text(part.literal.text(), draft, targets);
    };
    if (targets.are_given_by(built) && std::ranges::all_of(built.operands, is_general)) {
      return built;
    }
  }
  return std::nullopt;
}

std::optional<Expression> find_excerpt(const Draft& draft, const Targets& targets) {
  const size_t index = targets.first();
  const Value target = targets.values[index];
  if (target.is_container() || (targets.is_constant() && is_plain(target)) ||
      !targets.are_telling("")) {
    return std::nullopt;
  }
  const auto holds_target = [&](Value value) {
    return value.is_string() && has_token(value.text(), target.text());
  };
  for (const Place& place : places_of(draft, *targets.walks[index], holds_target)) {
    if (!place.is_addressable || place.path.root == draft.request) {
      continue;
    }
    const std::string_view text = place.value.text();
    const size_t at = find_token(text, target.text());
    const Value after =
        draft.values.string(first_character(text.substr(at + target.text().size())));
    for (const std::string_view before : openings(text.substr(0, at))) {
      const Expression cut{
          Op::between, {ref(place.path), constant(draft.values.string(before)), constant(after)}};
      Expression excerpt = target.is_number() ? Expression{Op::number, {cut}} : cut;
      if (may_keep_text(before, draft, targets) && targets.are_given_by(excerpt)) {
        return excerpt;
      }
    }
  }
  return std::nullopt;
}

}  // namespace hame::staticize
