#include "brief.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>

#include "budget.hpp"

namespace hame::campaign {
namespace {

constexpr size_t largest_brief = size_t{1} << 20;
constexpr std::array field_names = {"Objective", "Measured by", "Baseline", "Target",
                                    "Rules",     "Budget",      "Harness",  "Experience"};

struct Field {
  size_t line = 0;
  std::string value;  // its lines, without their indents
};

class Fields {
 public:
  Fields(const fs::path& path, std::string_view text) : path_(path) {
    Field* open = nullptr;
    for (size_t number = 0; const std::string_view line : lines_of(text)) {
      ++number;
      // The brief is a .md file, and may have a title.
      if (trim(line).empty() || line.starts_with("# ")) {
        continue;
      }
      if (line.contains('\0') || as_utf8(line) != line) {
        refuse(number, "this is not UTF-8 text; save the brief as UTF-8");
      }
      if (line.front() != ' ' && line.front() != '\t') {
        open = &start_field(line, number);
      } else if (open) {
        open->value.append(open->value.empty() ? "" : "\n").append(trim(line));
      } else {
        refuse(number,
               "an indented line continues a field, and there is none yet; remove the indent");
      }
    }
  }

  Field operator[](const std::string& name) const {
    const auto found = fields_.find(name);
    return found == fields_.end() ? Field() : found->second;
  }

  [[noreturn]] void refuse(size_t line, std::string_view problem) const {
    throw Error(printable(fmt::format("{}:{}: {}", path_.string(), line, problem)));
  }

 private:
  Field& start_field(std::string_view line, size_t number) {
    for (const std::string name : field_names) {
      Field field{number};
      const RE2 pattern("(?i)" + replaced(name, " ", R"(\s+)") + R"((?:\s*:|\s|$)\s*(.*?)\s*)");
      if (RE2::FullMatch(std::string(line), pattern, &field.value)) {
        if (!fields_.emplace(name, field).second) {
          refuse(number, fmt::format("`{}` was already set on line {}; keep one of them", name,
                                     fields_[name].line));
        }
        return fields_[name];
      }
    }
    refuse(number,
           fmt::format("`{:.40}` starts no field. Indent the line to continue the one above, "
                       "or start it with one of: {}",
                       line, fmt::join(field_names, ", ")));
  }

  fs::path path_;
  std::map<std::string, Field> fields_;
};

Budget read_budget(const Fields& fields) {
  const Field field = fields["Budget"];
  std::string text = lower(field.value);
  RE2::GlobalReplace(&text, R"(\s*=\s*)", "=");
  RE2::GlobalReplace(&text, R"(,(\s|$|[a-z]))", R"( \1)");
  Budget budget;
  for (const std::string_view setting : split(text, " \t\n")) {
    std::string name;
    double value = 0;
    const bool is_setting =
        RE2::FullMatch(std::string(setting), R"((\w+)=([\d.e+]+))", &name, &value);
    const auto* dial = std::ranges::find(dials, name, &Dial::name);
    if (!is_setting || dial == dials.end() || budget.*dial->value) {
      fields.refuse(field.line,
                    fmt::format("`{}` is not a dial, or sets one again; write NAME=NUMBER, with "
                                "minutes, experiments, usd, tokens or reserve_minutes",
                                setting));
    }
    if (const std::string problem = dial_problem(*dial, value); !problem.empty()) {
      fields.refuse(field.line, problem);
    }
    budget.*dial->value = value;
  }
  return budget;
}

struct Quantity {
  double value = 0;
  std::string unit;
};

// "9,120 ms (nearest neighbour)". Not "0,85", "1:30", "10-20" or "5% better", which mean more.
std::optional<Quantity> read_quantity(const std::string& text) {
  std::string number;
  std::string rest;
  if (!RE2::FullMatch(replaced(lower(text), "−", "-"),
                      R"((?s)(?:[<>=~$≤≥≈]|\s|about|under|below|over|above|at least|at most)*)"
                      R"(([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|\B)(?:\.\d+)?(?:e[-+]?\d+)?)(.*))",
                      &number, &rest) ||
      RE2::PartialMatch(rest, R"(^[-,.:/_ ]\d)") ||
      RE2::PartialMatch(rest, R"(^[^(,;]*\b(better|worse|faster|slower|shorter|longer|smaller|)"
                              R"(larger|fewer|than|improvement|gain|reduction|baseline)\b)") ||
      RE2::PartialMatch(rest, R"(^\s*(%|x|×)\s*(lower|higher|less|more|above|below|of)\b)")) {
    return std::nullopt;
  }
  Quantity quantity;
  if (!RE2::FullMatch(replaced(number, ",", ""), "(.+)", &quantity.value)) {
    return std::nullopt;
  }
  RE2::PartialMatch(rest, R"(^\s*(%|×|[a-zµ]+))", &quantity.unit);
  // Any other word that stands apart is a remark, as in "9120 with nearest neighbour".
  if (!rest.starts_with(quantity.unit) &&
      !RE2::FullMatch(quantity.unit,
                      "%|×|x|percent|[kmgb]|[nuµm]?s|(nano|micro|milli)?sec(ond)?s?|min(ute)?s?|h|"
                      "hours?|days?|[kmgt]i?b|bytes?|thousand|[mb]illion|[kcm]m|[kmg]?hz")) {
    quantity.unit.clear();
  }
  return quantity;
}

}  // namespace

BriefFile read_brief(const fs::path& path) {
  const std::string bytes = read_file(path, largest_brief + 1);
  if (bytes.size() > largest_brief) {
    throw Error(fmt::format("{} is over 1 MiB; keep long texts with the data", path.string()));
  }
  const std::string text =
      replaced(replaced(replaced(without_bom(bytes), "\r\n", "\n"), "\r", "\n"), "\u00A0", " ");
  const Fields fields(path, text);
  if (const Field objective = fields["Objective"]; objective.value.empty()) {
    fields.refuse(
        std::max<size_t>(objective.line, 1),
        "the brief has no objective; add a line such as `Objective  Shorten the tours.`");
  }
  BriefFile file{{std::string(trim(text)) + "\n", fields["Objective"].value,
                  fields["Measured by"].value, fields["Baseline"].value, fields["Target"].value},
                 read_budget(fields),
                 fields["Harness"].value};
  const std::string banks = fields["Experience"].value;
  for (const std::string_view bank : split(banks, ",\n")) {
    file.experience.emplace_back(trim(bank, " \t-"));
  }
  return file;
}

std::optional<bool> direction_of(const Brief& brief) {
  const auto from = read_quantity(brief.baseline);
  const auto to = read_quantity(brief.target);
  if (!from || !to || from->unit != to->unit || from->value == to->value) {
    return std::nullopt;
  }
  return to->value > from->value;
}

}  // namespace hame::campaign
