// What a campaign keeps of the banks that it was launched with, and what its sessions did with it.
#pragma once

namespace hame::bank {

// In the campaign's folder of served cards, beside each procedure's CARD.jdsl.
inline constexpr const char* cards_name = "cards.json";

// In a session's outbox: a line for each call, with `tool`, and perhaps `card` and `status`.
inline constexpr const char* reads_name = "bank_reads.jsonl";

// In a session's folder: the module's servers, as an mcp.json.
inline constexpr const char* servers_name = "servers.json";

inline constexpr const char* server_name = "bank";

}  // namespace hame::bank
