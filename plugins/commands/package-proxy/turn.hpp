// One request for a model's turn, and what the habits make of it.
#pragma once

#include <hame/habit/policy.hpp>

#include "api.hpp"

namespace hame::proxy {

struct Turn {
  Turn(const Api& spoken, Value given);

  const Api& api;
  Value request;
  ChatItems items;
  Terms terms;

  // Every read that a habit finds likely, and that the request allows.
  std::vector<habit::Read> likely_reads(const habit::Habits& habits) const;

  // Its body, or "" if the proxy cannot answer after all. `key` is the caller's credential.
  std::string answer(const std::vector<habit::Read>& reads, std::string_view key) const;

  // The tokens that reads of the proxy's own are expected to have added for nothing.
  double wasted_tokens() const;

  // From a provider's JSON, or from its stream.
  ChatItems read_reply(std::string_view body) const;
};

}  // namespace hame::proxy
