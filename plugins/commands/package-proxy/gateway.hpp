// Answers what the habits can, and forwards the rest.
#pragma once

#include "scribe.hpp"
#include "tally.hpp"
#include "upstream.hpp"

namespace hame::proxy {

class Gateway {
 public:
  // `capture` may be "".
  Gateway(const Services& services, habit::Habits habits, const std::string& upstream,
          bool is_shadow, const std::string& capture);

  // Any thread.
  void handle(const httplib::Request& request, std::string body, httplib::Response& response);

  const Tally& tally() const { return tally_; }

 private:
  struct Exchange;

  // True if it has answered.
  bool consider(Exchange& exchange, const Api& api, std::string& body,
                httplib::Response& response);
  void take_note(const Exchange& exchange, const std::string& reply_body);

  // A fault of the proxy's own is counted and logged once, and never reaches the agent.
  void harmlessly(const std::function<void()>& work);

  Services services_;
  habit::Habits habits_;
  bool is_shadow_;
  std::array<Api, 3> apis_{chat_completions(), responses(), anthropic_messages()};
  Upstream upstream_;
  Tally tally_;
  std::optional<Scribe> scribe_;
  std::once_flag complained_;
};

}  // namespace hame::proxy
