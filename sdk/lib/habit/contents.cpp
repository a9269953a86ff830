#include <algorithm>

#include <hame/base/text.hpp>
#include <hame/habit/contents.hpp>
#include <hame/trace/shapes.hpp>

namespace hame::habit {
namespace {

struct Walk {
  void enter(std::string_view step, Value value) {
    route.emplace_back(step);
    walk(value);
    route.pop_back();
  }

  void walk(Value value) {
    constexpr size_t deepest = 8;
    value = value.decoded();
    --left;
    visit(route, value);
    const bool is_many = is_collection(value);
    for (size_t i = 0; i < value.size() && left > 0 && route.size() < deepest; ++i) {
      if (is_many && value.is_object()) {
        enter(each_key, value.key_at(i));
      }
      enter(is_many ? each_item : value.key_at(i).text(), value.at(i));
    }
  }

  long left;
  const std::function<void(const Route&, Value)>& visit;
  Route route;
};

void collect_from(Value value, std::span<const std::string> route, Found& found,
                  std::vector<Found>& into) {
  constexpr size_t most = 5000;
  value = value.decoded();
  if (!value || value.is_null() || found.place >= most) {
    return;
  }
  if (route.empty()) {
    into.emplace_back(found).value = value;
    ++found.place;
    return;
  }
  const std::string& step = route.front();
  if (step != each_item && step != each_key) {
    found.row = value;
    collect_from(value[step], route.subspan(1), found, into);
    return;
  }
  const Value row = found.row;
  found.rows.push_back(0);
  for (size_t i = 0; i < value.size(); found.rows.back() = ++i) {
    found.label = step == each_key ? Value() : value.key_at(i);
    found.row = step == each_key ? value.at(i) : row;
    collect_from(step == each_key ? value.key_at(i) : value.at(i), route.subspan(1), found, into);
  }
  found.rows.pop_back();
}

}  // namespace

bool is_collection(Value value) {
  constexpr size_t many = 6;
  if (!value.is_object() || value.size() == 0) {
    return value.is_array();
  }
  // As in a table of names and ids.
  const auto is_entry = [&](Member member) {
    const std::string_view key = member.key.text();
    return !key.empty() && (is_upper(key.front()) || key.contains(' ')) &&
           member.value.kind() == value.at(0).kind() &&
           (member.value.is_container() || is_identifying(member.value));
  };
  return std::ranges::all_of(value.members(),
                             [](Member member) { return is_data_key(member.key.text()); }) ||
         (value.size() >= many && std::ranges::all_of(value.members(), is_entry));
}

void for_each_content(Value top, size_t most,
                      const std::function<void(const Route&, Value)>& visit) {
  Walk{static_cast<long>(most), visit}.walk(top);
}

void collect(Value top, const Route& route, size_t source, std::vector<Found>& into) {
  Found found{.source = source};
  collect_from(top, route, found, into);
}

bool looks_failed(Value result) {
  if (result.is_object()) {
    const Value error = result["error"];
    return (error && !error.is_null() && error.text() != "false" &&
            error.text().size() + error.size() > 0) ||
           result["success"].text() == "false" || result["ok"].text() == "false";
  }
  constexpr size_t one_line = 100;
  const std::string start = lower(trim(result.text().substr(0, one_line)));
  return start.starts_with("error") || start.starts_with("exception") ||
         (result.text().size() < one_line && start.contains("not found"));
}

}  // namespace hame::habit
