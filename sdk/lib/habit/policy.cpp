#include <hame/habit/choices.hpp>
#include <hame/habit/policy.hpp>
#include <hame/habit/situation.hpp>
#include <hame/value/edit.hpp>

namespace hame::habit {
namespace {

constexpr size_t most_offers = 32;
constexpr size_t most_at_once = 16;

using Pick = std::vector<const Choice*>;  // one for each binding so far

bool preconditions_hold(const Habit& habit, const Conversation& conversation) {
  const auto has_succeeded = [&](const std::string& tool) {
    return conversation.has_succeeded(tool);
  };
  const auto has_listed = [&](const Origin& voucher) { return has_succeeded(voucher.tool); };
  return std::ranges::all_of(
             habit.after,
             [&](const auto& tools) { return std::ranges::any_of(tools, has_succeeded); }) &&
         std::ranges::none_of(habit.not_after, has_succeeded) &&
         std::ranges::none_of(habit.bindings, [&](const Binding& binding) {
           return std::ranges::any_of(binding.vouchers, has_listed);
         });
}

// Two fields of one tool's result are taken from the same row of the same result.
bool go_together(const Origin& one, const Found& ours, const Origin& other, const Found& theirs) {
  if (one.type == Origin::Type::constant || other.type == Origin::Type::constant) {
    return true;
  }
  if (one.type != other.type || one.tool != other.tool || one.is_text() ||
      one.route == other.route) {
    return !(ours.value == theirs.value);
  }
  const auto shared_end = std::ranges::mismatch(one.route, other.route).in1;
  const auto lists = std::count(one.route.begin(), shared_end, each_item);
  return ours.source == theirs.source &&
         std::equal(ours.rows.begin(), ours.rows.begin() + lists, theirs.rows.begin());
}

Value with_member(Value object, std::span<const std::string> place, Value value, Values make) {
  if (place.empty()) {
    return value;
  }
  const Value inner = with_member(object[place.front()], place.subspan(1), value, make);
  return with_members(object ? object : make.object({}), {{place.front(), inner}});
}

std::vector<Pick> extend(const Habit& habit, const std::vector<Pick>& picks,
                         const std::vector<Choice>& choices) {
  std::vector<Pick> longer;
  for (const Pick& pick : picks) {
    const Origin& origin = habit.bindings[pick.size()].origin;
    // Guesses multiply, so each argument has only its likeliest, and one that comes close.
    const bool has_rival =
        choices.size() > 1 && choices[1].found->certainty > 0.8 * choices[0].found->certainty;
    const size_t tried = !origin.is_text() || habit.bindings.size() == 1 ? choices.size()
                         : has_rival                                     ? 2
                                                                         : 1;
    for (const Choice& choice : std::span(choices).first(std::min(tried, choices.size()))) {
      bool fits = longer.size() < most_offers;
      for (size_t i = 0; fits && i < pick.size(); ++i) {
        fits = go_together(origin, *choice.found, habit.bindings[i].origin, *pick[i]->found);
      }
      if (fits) {
        longer.emplace_back(pick).push_back(&choice);
      }
    }
  }
  return longer;
}

// Whether values that were typed stand side by side, as a first and a last name do.
void add_neighbours(Signs& signs, const Habit& habit, const Pick& pick) {
  for (size_t i = 0; i < pick.size(); ++i) {
    for (size_t j = 0; j < pick.size(); ++j) {
      const Found& one = *pick[i]->found;
      const Found& other = *pick[j]->found;
      if (i != j && !one.sentence.empty() && !other.sentence.empty()) {
        signs.add_if(one.sentence.contains(one.value.str() + " " + other.value.str()),
                     {to_string(habit.bindings[i].place), ": right before ",
                      to_string(habit.bindings[j].place)});
      }
    }
  }
}

}  // namespace

std::vector<Offer> offers_of(const Habit& habit, const Conversation& conversation,
                             Lexicon* lexicon) {
  std::vector<std::vector<Choice>> choices;
  choices.reserve(habit.bindings.size());
  std::vector<Pick> picks(preconditions_hold(habit, conversation) ? 1 : 0);
  for (size_t i = 0; i < habit.bindings.size() && !picks.empty(); ++i) {
    picks =
        extend(habit, picks,
               choices.emplace_back(choices_for(habit, habit.bindings[i], conversation, lexicon)));
  }
  const Values make = conversation.values();
  std::vector<Offer> offers;
  for (const Pick& pick : picks) {
    Offer offer{make.object({}), Signs(lexicon)};
    for (size_t i = 0; i < pick.size(); ++i) {
      offer.arguments =
          with_member(offer.arguments, habit.bindings[i].place, pick[i]->found->value, make);
      offer.signs.add_all(pick[i]->signs);
    }
    const Called* before = conversation.find_call(habit.tool, offer.arguments);
    if (!before || before->writes < conversation.writes()) {
      offer.signs.add_if(before != nullptr, {"made before a write"});
      add_neighbours(offer.signs, habit, pick);
      offers.push_back(std::move(offer));
    }
  }
  return offers;
}

std::vector<Read> likely_reads(const Habits& habits, const Conversation& conversation) {
  std::optional<Signs> situation;
  std::vector<Read> likely;
  for (const Habit& habit : habits.habits) {
    const std::vector<Offer> offers = offers_of(habit, conversation, nullptr);
    if (!situation && !offers.empty()) {
      situation = describe_situation(conversation, nullptr);
    }
    const Scorecard& card = habit.scorecard;
    const float base = offers.empty() ? 0 : card.bias + card.score(*situation);
    for (const Offer& offer : offers) {
      if (const Rule* rule = find_rule(habit.rules, offer.signs, *situation)) {
        const Evidence& evidence = rule->evidence;
        likely.push_back({&habit, offer.arguments, evidence.chance,
                          100 * evidence.right >= 97 * evidence.tried});
      } else if (const double chance = chance_of(base + card.score(offer.signs));
                 card.is_used() && chance >= card.least_chance) {
        likely.push_back({&habit, offer.arguments, chance});
      }
    }
  }
  std::ranges::stable_sort(likely, std::greater(), [](const Read& read) {
    return std::pair(read.is_certain, read.chance);
  });
  std::vector<Read> reads;
  for (const Read& read : likely) {
    const auto is_same = [&](const Read& other) {
      return other.habit->tool == read.habit->tool && other.arguments == read.arguments;
    };
    if (std::ranges::none_of(reads, is_same)) {
      reads.push_back(read);
    }
  }
  return reads;
}

size_t count_at_once(const std::vector<Read>& likely) {
  const auto certain = static_cast<size_t>(std::ranges::count_if(likely, &Read::is_certain));
  return std::min(std::clamp<size_t>(certain, 1, most_at_once), likely.size());
}

std::vector<Read> choose_reads(const Habits& habits, const Conversation& conversation) {
  std::vector<Read> reads = likely_reads(habits, conversation);
  reads.resize(count_at_once(reads));
  return reads;
}

}  // namespace hame::habit
