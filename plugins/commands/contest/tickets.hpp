// The rules of the ticket office. All of a user's processes share one ledger for a contest.
#pragma once

#include <hame/services.hpp>

#include "ledger.hpp"

namespace hame::contest {

fs::path ledger_path(const Services& services, const Board& board);

// Brings the ledger up to date with the site, and then submits the parcel, if it has a name, was
// never submitted, and a ticket is left. One process at a time does so.
Standing serve(const Services& services, const Board& board, const Parcel& parcel);

}  // namespace hame::contest
