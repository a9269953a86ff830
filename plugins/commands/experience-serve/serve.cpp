// `hame experience serve CARDS SESSION`, which a host starts inside a session's confinement.
#include <fmt/format.h>

#include <hame/bank/served.hpp>
#include <hame/base/text.hpp>
#include <hame/command.hpp>
#include <hame/mcp/server.hpp>
#include <hame/run/tool.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "session_tools.hpp"

namespace hame::bank {
namespace {

constexpr const char* fixed_tools =
#include "tools.json.inc"
    ;

constexpr size_t most_listed = 50;
constexpr size_t most_procedures = 20;

class Librarian {
 public:
  Librarian(const Services& services, fs::path folder, fs::path session)
      : services_(services),
        folder_(std::move(folder)),
        session_(std::move(session)),
        cards_(table_.parse(read_file(folder_ / cards_name))) {}

  mcp::Offer offer() {
    mcp::Offer offer{server_name};
    offer.handlers["bank_index"] = [this](Value asked) { return index(asked); };
    offer.handlers["bank_get_card"] = [this](Value asked) { return open(asked, "bank_get_card"); };
    offer.handlers["bank_get_card_with_evidence"] = [this](Value asked) {
      return open(asked, "bank_get_card_with_evidence");
    };
    std::vector<Value> tools;
    std::ranges::copy(table_.parse(fixed_tools).items(), std::back_inserter(tools));
    for (const Value card : cards_.items()) {
      if (card["kind"].text() == "procedure" && tool_names_.size() < most_procedures) {
        std::string problem;  // one damaged package must not cost the session the bank
        abi::guarded(abi::sink_into(problem), [&] { add_procedure(card, tools, offer); });
      }
    }
    offer.tools = to_json(table_.array(tools));
    return offer;
  }

 private:
  void add_procedure(Value card, std::vector<Value>& tools, mcp::Offer& offer) {
    const std::string id = card["id"].str();
    const std::string path = folder_ / (id + ".jdsl");
    const Value listing = package::listing_as_tool(services_, read_package(path, table_));
    const std::string& name = tool_names_[id] = "bank_run_" + slug(id.substr(id.rfind('-') + 1));
    tools.push_back(with_members(
        listing, {{"name", table_.string(name)},
                  {"description", table_.string(fmt::format("Read the card {} first. {}", id,
                                                            listing["description"].text()))}}));
    offer.handlers[name] = [=, this](Value arguments) {
      try {
        const Value outcome = package::run_as_tool(
            services_, path,
            tools_of_session(services_, session_ / servers_name, session_ / "hooks.json"),
            arguments);
        log(name, id, outcome["status"].str());
        return outcome;
      } catch (const Error&) {
        log(name, id, "failure");
        throw;
      }
    };
  }

  void log(const std::string& tool, const std::string& card = "",
           const std::string& status = "") const {
    const auto if_any = [&](const std::string& text) {
      return text.empty() ? Value() : table_.string(text);
    };
    File(session_ / "out" / reads_name, O_WRONLY | O_CREAT | O_APPEND)
        .write(to_json(table_.object(
                   {{"tool", if_any(tool)}, {"card", if_any(card)}, {"status", if_any(status)}})) +
               "\n");
  }

  Value index(Value asked) const {
    const std::vector<std::string> wanted = words_of(asked["query"].text());
    std::vector<std::pair<long, Value>> ranked;
    for (const Value card : cards_.items()) {
      const std::string text = lower(fmt::format("{} {} {}", card["title"].text(),
                                                 card["when"].text(), card["advice"].text()));
      ranked.emplace_back(-std::ranges::count_if(wanted,
                                                 [&](const std::string& word) {
                                                   return word.size() > 2 && text.contains(word);
                                                 }),
                          card);
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    std::vector<Value> listed;
    for (const auto& [rank, card] : ranked | std::views::take(most_listed)) {
      listed.push_back(table_.object({{"id", card["id"]},
                                      {"kind", card["kind"]},
                                      {"title", card["title"]},
                                      {"when", card["when"]},
                                      {"state", card["state"]},
                                      {"reliability", card["reliability"]}}));
    }
    log("bank_index");
    return table_.object({{"cards", table_.array(listed)},
                          {"not_listed", table_.number(ranked.size() - listed.size())}});
  }

  Value open(Value asked, const std::string& tool) const {
    const std::string id = asked["id"].str();
    const auto cards = cards_.items();
    const auto found = std::ranges::find(cards, id, [](Value card) { return card["id"].text(); });
    if (found == cards.end()) {
      throw Error("there is no such card; bank_index lists them");
    }
    log(tool, id);
    const Value card = with_members(
        *found, {{"tool", tool_names_.contains(id) ? table_.string(tool_names_.at(id)) : Value()},
                 {"package", Value()},
                 {"superseded_by", Value()},
                 {"earlier_texts", Value()}});
    return tool == "bank_get_card" ? with_members(card, {{"evidence", Value()}}) : card;
  }

  const Services& services_;
  const fs::path folder_;
  const fs::path session_;
  const ValueTable table_;
  const Value cards_;
  std::map<std::string, std::string> tool_names_;  // by card
};

struct ServeCommand {
  static int run(const Services& services, Arguments arguments) {
    if (arguments.size() != 4) {
      std::puts(
          "Usage: hame experience serve CARDS SESSION\n\nThe MCP server that gives a campaign's "
          "sessions its cards. Hosts start it.");
      return arguments.back() == std::string_view("--help") ? HAME_OK : HAME_USAGE;
    }
    Librarian librarian(services, arguments[2], arguments[3]);
    mcp::Offer offer = librarian.offer();
    // The server's values are in a table of its own.
    for (auto& [name, handler] : offer.handlers) {
      handler = [own = handler](Value asked) { return asked.values().parse(to_json(own(asked))); };
    }
    mcp::serve(services, offer);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::bank

HAME_COMMAND(hame::bank::ServeCommand, "experience-serve",
             "Give a session its cards; hosts start it");
