// A client of the Responses API may go on with `previous_response_id`, and the provider has never
// seen a turn that the proxy wrote. The proxy keeps no state, so that turn's id holds the
// conversation, encrypted under the caller's own key since programs log ids.
#pragma once

#include "api.hpp"

namespace hame::proxy {

// Whether the client could answer this request's response by its id alone.
bool may_chain(Value request);

// "" if the conversation is too long for an id.
std::string seal_turn(const OwnTurn& turn, std::string_view key);

// The request with the whole conversation in place of such an id; missing if it has none.
Value unseal(Value request, std::string_view key);

}  // namespace hame::proxy
