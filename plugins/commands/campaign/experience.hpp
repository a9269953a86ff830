// The cards that a campaign serves to its sessions. They are fixed at the launch.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/journal/layout.hpp>
#include <hame/session/session.hpp>

namespace hame::campaign {

std::vector<BankPin> pin_banks(const Services& services,
                               const std::vector<std::string>& references);

// Copies them into the campaign, which then needs the banks no more.
void copy_served_cards(const Services& services, const Launch& launch, const Layout& layout);

// Adds the server that has them, if the campaign has a bank.
void serve_cards(const Launch& launch, const Layout& layout, SessionSpec& spec);

// "mine at 3f9c1a2, team (empty)"
std::string describe(const std::vector<BankPin>& pins);

}  // namespace hame::campaign
