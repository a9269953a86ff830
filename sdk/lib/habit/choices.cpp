#include <ranges>
#include <unordered_set>

#include <hame/habit/choices.hpp>
#include <hame/habit/situation.hpp>

namespace hame::habit {
namespace {

constexpr size_t most_in_order = 12;
constexpr size_t most_choices = 24;

class Chooser {
 public:
  Chooser(const Habit& habit, const Binding& binding, const Conversation& conversation,
          Lexicon* lexicon)
      : habit_(habit),
        origin_(binding.origin),
        talk_(conversation),
        name_(to_string(binding.place)),
        common_(lexicon) {}

  std::vector<Choice> choose() {
    gather();
    std::vector<Choice> choices;
    // Where this is the only argument, a value that was read since the last write is spent.
    const auto is_open = [&](const Row& row) {
      return habit_.bindings.size() > 1 || !row.reading || row.reading->writes < talk_.writes();
    };
    if (std::ranges::none_of(rows_, is_open)) {
      return choices;
    }
    describe_all();
    std::map<size_t, size_t> unread_in_source;
    for (const Row& row : rows_) {
      const size_t place = unread_in_source[row.found->source];
      if (is_open(row) && choices.size() < most_choices &&
          (choices.size() < most_in_order || row.mention > 0 || row.name_mention > 0)) {
        choices.push_back({row.found, describe(row, place)});
      }
      unread_in_source[row.found->source] += row.reading ? 0 : 1;
    }
    return choices;
  }

 private:
  struct Row {
    const Found* found;
    const Called* reading = nullptr;  // the latest call of the habit's tool with this value
    double mention = 0;
    double name_mention = 0;  // of the best of its row's other texts
    std::string_view name;
  };

  // Each value once, from its latest source, and the latest sources first.
  void gather() {
    const std::vector<Found>& all = talk_.found_by(origin_);
    std::vector<const Found*> sorted;
    sorted.reserve(all.size());
    for (const Found& found : all) {
      sorted.push_back(&found);
    }
    std::ranges::stable_sort(sorted, std::greater(), [](const Found* found) {
      return std::pair(found->certainty, found->source);
    });
    std::unordered_set<ValueId> seen;
    for (const Found* found : sorted) {
      if (seen.insert(found->value.identity()).second) {
        Row& row = rows_.emplace_back(found);
        for (const size_t at : talk_.calls_with(found->value)) {
          row.reading = talk_.calls()[at].tool == habit_.tool ? &talk_.calls()[at] : row.reading;
        }
      }
    }
  }

  void measure_mentions(Row& row) const {
    const Found& found = *row.found;
    row.mention =
        origin_.type == Origin::Type::user_text ? 0 : talk_.heard().mention_of(found.value);
    const auto consider = [&](Value text) {
      if (const double share = text.is_string() && text.text().size() > 2 && !(text == found.value)
                                   ? talk_.heard().mention_of(text)
                                   : 0;
          share > row.name_mention) {
        row.name_mention = share;
        row.name = text.text();
      }
    };
    consider(found.label);
    // The row of a bare list of ids is the record around it, which says nothing of one of them.
    if (origin_.route.empty() || origin_.route.back() != each_item) {
      std::ranges::for_each(found.row.items(), consider);
    }
  }

  // What holds for the list as a whole, and what its rows that were read have shown.
  void describe_all() {
    constexpr size_t most_readings = 8;
    std::vector<const Called*> readings;
    size_t mentioned = 0;
    size_t named = 0;
    for (Row& row : rows_) {
      measure_mentions(row);
      mentioned += row.mention == 1 ? 1 : 0;
      named += row.name_mention == 1 ? 1 : 0;
      best_name_ = std::max(best_name_, row.name_mention);
      if (row.reading) {
        readings.push_back(row.reading);
      }
    }
    common_.add({name_, ": rows"}, static_cast<double>(rows_.size()));
    common_.add({name_, ": rows read"}, static_cast<double>(readings.size()));
    common_.add({name_, ": rows unread"}, static_cast<double>(rows_.size() - readings.size()));
    common_.add({name_, ": rows mentioned"}, static_cast<double>(mentioned));
    common_.add({name_, ": rows named"}, static_cast<double>(named));
    std::ranges::sort(readings, std::greater());
    for (const Called* reading : readings | std::views::take(most_readings)) {
      add_contents(common_, name_ + ": a read row's ", reading->result, Depth::rows_too, talk_);
    }
  }

  Signs describe(const Row& row, size_t unread_before) const {
    const Found& found = *row.found;
    Signs signs = common_;
    signs.add({name_, ": unread rows before it"}, static_cast<double>(unread_before));

    signs.add_if(row.reading != nullptr, {name_, ": was read"});
    if (origin_.is_text()) {
      signs.add({name_, ": certainty"}, found.certainty);
      signs.add({name_, ": likelier values"}, static_cast<double>(&row - rows_.data()));
      add_words(signs, name_ + ": stands beside", found.sentence);
    }
    describe_uses(signs, found.value);
    if (origin_.type == Origin::Type::user_text) {
      signs.add({name_, ": user turns since"},
                static_cast<double>(talk_.user_messages().size() - 1 - found.source));
      return signs;
    }
    const Called& source = talk_.calls()[found.source];
    signs.add({name_, ": calls since"},
              static_cast<double>(talk_.calls().size() - 1 - found.source));
    signs.add({name_, ": user turns since"},
              static_cast<double>(talk_.user_messages().size() - source.user_turns));
    signs.add({name_, ": writes since"}, static_cast<double>(talk_.writes() - source.writes));
    describe_mentions(signs, row);
    add_contents(signs, name_ + ": its source's ", source.result, Depth::fields, talk_);
    if (!(found.row == source.result)) {
      add_contents(signs, name_ + ": its row's ", found.row, Depth::fields, talk_);
    }
    return signs;
  }

  void describe_uses(Signs& signs, Value value) const {
    const auto& uses = talk_.calls_with(value);
    for (const size_t at : uses | std::views::reverse | std::views::take(2)) {
      const Called& call = talk_.calls()[at];
      signs.add({name_, call.has_failed ? ": failed in " : ": was passed to ", call.tool});
      add_contents(signs, name_ + ": its own ", call.result, Depth::fields, talk_);
    }
  }

  void describe_mentions(Signs& signs, const Row& row) const {
    const Value value = row.found->value;
    signs.add_if(row.mention == 1, {name_, ": mentioned"});
    signs.add_if(talk_.just_heard().mention_of(value) == 1, {name_, ": just mentioned"});
    signs.add_if(talk_.said_by_agent().mention_of(value) == 1,
                 {name_, ": mentioned by the agent"});
    if (row.name_mention == 0) {
      return;
    }
    signs.add({name_, ": named"}, row.name_mention);
    signs.add_if(row.name_mention == best_name_, {name_, ": named best"});
    signs.add({name_, ": just named"},
              talk_.just_heard().mention_of(talk_.values().string(row.name)));
    // What the user wants done with it is in the same sentence.
    const std::string last_word = lower(row.name.substr(row.name.find_last_of(" -") + 1));
    for (const std::string_view message : talk_.remembered_messages()) {
      if (const size_t at = lower(message).find(last_word); at != std::string::npos) {
        const size_t begin = message.find_last_of(".!?\n", at) + 1;
        add_words(signs, name_ + ": named beside",
                  message.substr(begin, message.find_first_of(".!?\n", at) - begin));
      }
    }
  }

  const Habit& habit_;
  const Origin& origin_;
  const Conversation& talk_;
  std::string name_;
  std::vector<Row> rows_;
  Signs common_;
  double best_name_ = 0;
};

}  // namespace

std::vector<Choice> choices_for(const Habit& habit, const Binding& binding,
                                const Conversation& conversation, Lexicon* lexicon) {
  if (binding.origin.type == Origin::Type::constant) {
    return {{&conversation.found_by(binding.origin).front(), Signs(lexicon)}};
  }
  return Chooser(habit, binding, conversation, lexicon).choose();
}

}  // namespace hame::habit
