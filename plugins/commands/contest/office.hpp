// The ticket office's window for confined sessions, which have neither the user's login nor a
// ledger that they can write. It is a Unix socket, with one request to a connection.
#pragma once

#include <hame/services.hpp>

#include "ledger.hpp"

namespace hame::contest {

// As a campaign's child. It names its folder, which has the socket and a link to `hame`, on
// descriptor 3, and serves until that closes.
void keep_office(const Services& services, const Board& board);

Standing ask_office(const fs::path& folder, const Parcel& parcel);

}  // namespace hame::contest
