// `hame experience`
#include <hame/bank/bank.hpp>
#include <hame/base/command_line.hpp>
#include <hame/base/table.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame::bank {
namespace {

constexpr const char* summary = "Keep and share banks of what campaigns have taught";

void print_banks(const std::vector<Bank>& banks, bool json) {
  const ValueTable make;
  std::vector<Value> entries;
  TableRows rows{{"BANK", "CARDS", "HEAD", "ADDRESS"}};
  for (const Bank& bank : banks) {
    const size_t cards = bank.cards(bank.head()).size();
    const bool is_ahead = !bank.address().empty() && bank.has_unshared_work();
    entries.push_back(make.object({{"name", make.string(bank.name())},
                                   {"cards", make.number(cards)},
                                   {"head", make.string(bank.head())},
                                   {"address", make.string(bank.address())},
                                   {"has_unshared_work", make.boolean(is_ahead)},
                                   {"folder", make.string(bank.folder().native())}}));
    rows.push_back({bank.name(), std::to_string(cards), bank.head().substr(0, 7),
                    bank.address() + (is_ahead ? " (with work to share)" : "")});
  }
  if (json) {
    print_json(make.object({{"banks", make.array(entries)}}));
  } else if (banks.empty()) {
    fmt::print(
        "There is no bank. `hame learn CAMPAIGN` starts yours, and `hame experience add ADDRESS` "
        "fetches another.\n");
  } else {
    print_table(rows);
  }
}

void print_card(Value card) {
  fmt::print("{}\n", printable(card["title"].text()));
  print_table({{"Card", card["id"].str()},
               {"Scope", card["scope"].str()},
               {"State", fmt::format("{}, reliability {} {}", card["state"].text(),
                                     card["reliability"].text(), card["superseded_by"].text())}});
  for (const auto& [label, key] :
       {std::pair{"When", "when"}, {card["warns"].is_true() ? "Warning" : "Advice", "advice"}}) {
    fmt::print("\n{}:\n", label);
    for (const std::string_view line : lines_of(card[key].text())) {
      fmt::print("  {}\n", printable(line));
    }
  }
  TableRows rows;
  for (const Value entry : card["evidence"].items()) {
    rows.push_back({entry["kind"].str(), entry["campaign"].str(), entry["attempt"].str(),
                    entry["score"].is_number()
                        ? fmt::format("{} from {}", entry["score"].number(),
                                      entry["parent_score"].is_number()
                                          ? fmt::to_string(entry["parent_score"].number())
                                          : "none")
                        : entry["state"].str(),
                    entry["note"].str()});
  }
  fmt::print("\nEvidence:\n");
  print_table(rows, "  ");
}

void print_cards(const Bank& bank, const std::string& id, bool json) {
  std::vector<Card> cards;
  for (auto& [key, card] : bank.cards(bank.head())) {
    if (id.empty() || id == key) {
      cards.push_back(std::move(card));
    }
  }
  if (!id.empty() && cards.empty()) {
    throw Error(fmt::format("there is no card `{}`; `hame experience list {}` shows them", id,
                            bank.name()));
  }
  const ValueTable make;
  const Value all = make.parse(cards_json(cards));
  if (json) {
    print_json(make.object({{"cards", all}}));
  } else if (!id.empty()) {
    print_card(all.at(0));
  } else {
    TableRows rows{{"CARD", "STATE", "RELIABILITY", "SCOPE", "TITLE"}};
    for (const Value card : all.items()) {
      rows.push_back({card["id"].str(), card["state"].str(), card["reliability"].str(),
                      card["scope"].str(), card["title"].str()});
    }
    print_table(rows);
  }
}

struct ExperienceCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame experience");
    app.require_subcommand(1);
    std::string reference;
    std::string more;
    bool json = false;
    const auto add_verb = [&](const char* name, const char* help,
                              const std::function<void()>& callback) -> CLI::App& {
      CLI::App& verb = *app.add_subcommand(name, help)->callback(callback);
      add_json_flag(verb, json);
      return verb;
    };
    const auto chosen = [&] {
      std::vector<Bank> banks;
      for (const std::string& name :
           reference.empty() ? Bank::names(services) : std::vector{reference}) {
        banks.push_back(Bank::open(services, name));
      }
      return banks;
    };

    CLI::App& add = add_verb("add", "Fetch a shared bank, or start an empty one", [&] {
      print_banks({Bank::is_name(reference) ? Bank::add(services, reference, "")
                   : more.empty()           ? Bank::open(services, reference)
                                            : Bank::add(services, more, reference)},
                  json);
    });
    add.add_option("BANK", reference, "A git address or ./PATH; or a name, for a new one")
        ->required();
    add.add_option("--name", more, "By default the address's last word");

    CLI::App& list = add_verb("list", "Show the banks, a bank's cards, or one card", [&] {
      reference.empty() ? print_banks(chosen(), json) : print_cards(chosen().front(), more, json);
    });
    list.add_option("BANK", reference);
    list.add_option("CARD", more);

    CLI::App& share = add_verb("share", "Merge in what others have shared, and push", [&] {
      const Bank bank = Bank::open(services, reference.empty() ? own_bank : reference);
      bank.share(more);
      print_banks({bank}, json);
    });
    share.add_option("BANK", reference, "By default `mine`");
    share.add_option("--to", more, "A git repository, empty or a bank; it is remembered")
        ->type_name("ADDRESS");

    add_verb("update", "Merge in what others have shared", [&] {
      const std::vector<Bank> banks = chosen();
      std::string failures;
      for (const Bank& bank : banks) {
        if (!reference.empty() || !bank.address().empty()) {
          failures += abi::guarded(abi::sink_into(failures), [&] { bank.update(); }) == HAME_OK
                          ? ""
                          : "\n";
        }
      }
      if (!failures.empty()) {
        throw Error(std::string(trim(failures)));
      }
      print_banks(banks, json);
    }).add_option("BANK", reference, "By default all that are shared");

    list_further_verbs(app, services);
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::bank

HAME_COMMAND(hame::bank::ExperienceCommand, "experience", hame::bank::summary);
