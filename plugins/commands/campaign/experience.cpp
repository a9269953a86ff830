#include "experience.hpp"

#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/bank/bank.hpp>
#include <hame/bank/served.hpp>
#include <hame/host/references.hpp>
#include <hame/host/staging.hpp>

namespace hame::campaign {
namespace {

fs::path cards_folder(const Layout& layout) {
  return layout.records() / "experience";
}

}  // namespace

std::vector<BankPin> pin_banks(const Services& services,
                               const std::vector<std::string>& references) {
  std::vector<BankPin> pins;
  for (const std::string& reference : references) {
    const auto bank = bank::Bank::open(services, reference);
    pins.push_back(
        {bank.name(), bank::Bank::is_name(reference) ? bank.name() : bank.address(), bank.head()});
  }
  return pins;
}

void copy_served_cards(const Services& services, const Launch& launch, const Layout& layout) {
  if (launch.experience.empty()) {
    return;
  }
  std::vector<bank::Card> served;
  for (const BankPin& pin : launch.experience) {
    const auto bank = bank::Bank::open(services, pin.reference);
    std::map<std::string, std::string> card_of_package;
    for (auto& [id, card] : bank.cards(pin.commit)) {
      if (card.is_served(launch.harness ? launch.harness->name : "") &&
          !std::ranges::contains(served, id, &bank::Card::id)) {
        card_of_package[bank::path_of(id, card.text().package)] = id;
        served.push_back(std::move(card));
      }
    }
    for (const auto& [path, bytes] : bank.files(pin.commit, [&](const std::string& each) {
           return card_of_package.contains(each);
         })) {
      if (requires_trusted_signer(services)) {
        services.log(fmt::format(
            "warning: {} is served as text alone, since the config requires packages to be signed",
            card_of_package.at(path)));
        continue;
      }
      write_file(cards_folder(layout) / (card_of_package.at(path) + ".jdsl"), bytes);
    }
  }
  write_file(cards_folder(layout) / bank::cards_name, bank::cards_json(served));
}

void serve_cards(const Launch& launch, const Layout& layout, SessionSpec& spec) {
  if (launch.experience.empty()) {
    return;
  }
  ToolServer server{bank::server_name,
                    own_program(),
                    {"experience", "serve", cards_folder(layout), spec.folder}};
  server.cwd = spec.directory;
  // A procedure's calls go to the module's servers, so this one needs their variables.
  std::vector<ToolServer> others;
  for (const std::string& name : spec.harness.modules.at(spec.module).servers) {
    for (const auto& [variable, is_required] :
         variables_of(others.emplace_back(spec.harness.servers.at(name)))) {
      server.env[variable] = fmt::format("${{{}:-}}", variable);
    }
  }
  write_file(spec.folder / bank::servers_name, mcp_json(others));
  spec.servers.push_back(server);
  spec.rules.push_back({Access::read, cards_folder(layout)});
}

std::string describe(const std::vector<BankPin>& pins) {
  std::string text;
  for (const BankPin& pin : pins) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", pin.name,
                        pin.commit.empty() ? "(empty)" : "at " + pin.commit.substr(0, 7));
  }
  return text;
}

}  // namespace hame::campaign
