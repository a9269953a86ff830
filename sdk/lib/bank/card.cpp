#include <cmath>
#include <set>

#include <fmt/format.h>

#include <hame/bank/card.hpp>
#include <hame/base/text.hpp>
#include <hame/document/json.hpp>
#include <hame/error.hpp>

namespace hame::bank {

HAME_JSON_FIELDS(Evidence, kind, campaign, attempt, state, score, parent_score, note)
HAME_JSON_FIELDS(CardText, kind, scope, title, when, advice, warns, package)
HAME_JSON_FIELDS(Note, schema_version, at, text, evidence, superseded_by)

namespace {

struct Votes {
  double in_favour = 0;
  double all = 0;
  size_t confirming = 0;
};

// A campaign has one vote, however many attempts it had. Once an idea has given its gain, later
// attempts cannot gain from it again, so a confirmation outweighs that campaign's weakenings.
Votes count_votes(const std::vector<Evidence>& evidence) {
  std::map<std::string, std::set<std::string>> kinds;
  for (const Evidence& entry : evidence) {
    kinds[entry.campaign].insert(entry.kind);
  }
  Votes votes;
  for (const auto& [campaign, said] : kinds) {
    const bool confirms = said.contains("confirm");
    const bool refutes = said.contains("refute");
    votes.in_favour += confirms ? 1 : 0;
    votes.all += refutes ? 2 : confirms || said.contains("weaken") ? 1 : 0;
    votes.confirming += confirms && !refutes ? 1 : 0;
  }
  return votes;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](char c) {
    return is_digit(c) || is_lower(c) || is_upper(c) || c == '-' || c == '_' || c == '.';
  });
}

void apply(const Note& note, Card& card) {
  if (note.text) {
    card.texts.push_back(*note.text);
  }
  for (const Evidence& entry : note.evidence) {
    // Two people may have learned the same campaign.
    if (std::ranges::none_of(card.evidence, [&](const Evidence& known) {
          return known.campaign == entry.campaign && known.attempt == entry.attempt &&
                 known.kind == entry.kind;
        })) {
      card.evidence.push_back(entry);
    }
  }
  card.noted_at = note.at;
  card.superseded_by = note.superseded_by.empty() ? card.superseded_by : note.superseded_by;
}

}  // namespace

double Card::reliability() const {
  const Votes votes = count_votes(evidence);
  return (votes.in_favour + 1) / (votes.all + 2);
}

std::string Card::state() const {
  const double score = reliability();
  return !superseded_by.empty()                                  ? "superseded"
         : score < 0.3                                           ? "retired"
         : score < 0.5                                           ? "cold"
         : score >= 0.6 && count_votes(evidence).confirming >= 2 ? "active"
                                                                 : "candidate";
}

bool Card::is_served(const std::string& harness) const {
  return contains(std::array{"candidate", "active"}, state()) &&
         (text().scope == "domain" || text().scope == "harness:" + harness);
}

std::string path_of(const std::string& card, const std::string& name) {
  return fmt::format("cards/{}/{}", card, name);
}

bool is_note(const std::string& path) {
  const auto parts = split(path, "/");
  return parts.size() == 3 && parts[0] == "cards" && is_plain_name(parts[1]) &&
         path.ends_with(".json");
}

Cards fold_notes(const git::Files& notes, std::vector<std::string>& problems) {
  std::multimap<std::string, std::pair<std::string, Note>> in_order;
  for (const auto& [path, bytes] : notes) {
    try {
      if (constexpr size_t largest_note = size_t{1} << 20; bytes.size() > largest_note) {
        throw Error("it is over 1 MiB");
      }
      const auto note = Json::parse(bytes).get<Note>();
      if (note.schema_version != 1) {
        throw Error("it is from a later hame; upgrade this one");
      }
      in_order.emplace(note.at, std::pair{std::string(split(path, "/").at(1)), note});
    } catch (const std::exception& error) {
      problems.push_back(printable(fmt::format("{} is passed over: {}", path, error.what())));
    }
  }
  Cards cards;
  for (const auto& [at, entry] : in_order) {
    cards[entry.first].id = entry.first;
    apply(entry.second, cards[entry.first]);
  }
  std::erase_if(cards, [](const auto& entry) { return entry.second.texts.empty(); });
  // Two people may each have put one card in the other's place. Then one of the two stays.
  for (auto& [id, card] : cards) {
    std::string next = card.superseded_by;
    for (size_t steps = 0; next != id && cards.contains(next) && steps < cards.size(); ++steps) {
      next = cards.at(next).superseded_by;
    }
    card.superseded_by = next == id ? "" : card.superseded_by;
  }
  return cards;
}

std::string note_json(const Note& note) {
  return indented(note);
}

std::string cards_json(const std::vector<Card>& cards) {
  std::vector<std::pair<double, Json>> ranked;
  for (const Card& card : cards) {
    Json json = card.text();
    json.update({{"id", card.id},
                 {"state", card.state()},
                 {"reliability", std::round(100 * card.reliability()) / 100},
                 {"superseded_by", card.superseded_by},
                 {"evidence", card.evidence},
                 {"earlier_texts", std::vector(card.texts.begin(), card.texts.end() - 1)}});
    ranked.emplace_back(-card.reliability(), std::move(json));
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  Json all = Json::array();
  for (auto& [rank, json] : ranked) {
    all.push_back(std::move(json));
  }
  return indented(all);
}

}  // namespace hame::bank
