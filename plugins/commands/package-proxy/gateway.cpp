#include "gateway.hpp"

#include <hame/value/json.hpp>

#include "sealed_turns.hpp"

namespace hame::proxy {
namespace {

constexpr size_t largest_read = size_t{32} << 20;

std::string credential_of(const httplib::Request& request) {
  for (const char* name : {"Authorization", "X-Api-Key", "Api-Key"}) {
    if (const std::string value = request.get_header_value(name); !value.empty()) {
      return value.substr(value.rfind(' ') + 1);
    }
  }
  return "";
}

}  // namespace

// Lives until the response has been sent.
struct Gateway::Exchange {
  std::string key;
  size_t bytes = 0;
  ValueTable table;
  std::optional<Turn> turn;
  std::vector<habit::Read> foreseen;
};

Gateway::Gateway(const Services& services, habit::Habits habits, const std::string& upstream,
                 bool is_shadow, const std::string& capture)
    : services_(services),
      habits_(std::move(habits)),
      is_shadow_(is_shadow),
      upstream_(upstream, [services] { return services.cancelled(); }),
      tally_(is_shadow) {
  if (!capture.empty()) {
    scribe_.emplace(services, capture);
  }
}

void Gateway::harmlessly(const std::function<void()>& work) {
  if (std::string fault; abi::guarded(abi::sink_into(fault), std::cref(work)) != HAME_OK) {
    tally_.count_reason("it met a fault of its own");
    std::call_once(complained_, [&] { services_.log("warning: " + printable(fault)); });
  }
}

bool Gateway::consider(Exchange& exchange, const Api& api, std::string& body,
                       httplib::Response& response) {
  Value request = exchange.table.try_parse(body);
  if (!request.is_object()) {
    return false;
  }
  if (const Value whole = unseal(request, exchange.key)) {
    body = to_json(request = whole);
  }
  exchange.bytes = body.size();
  const Turn& turn = exchange.turn.emplace(api, request);
  if (turn.terms.stay_out) {
    tally_.count_reason(turn.terms.stay_out);
  }
  std::vector<habit::Read> reads = turn.likely_reads(habits_);
  if (is_shadow_ || reads.empty()) {
    exchange.foreseen = std::move(reads);
    return false;
  }
  reads.resize(turn.terms.several ? habit::count_at_once(reads) : 1);
  const std::string answer = turn.answer(reads, exchange.key);
  if (answer.empty()) {
    tally_.count_reason(
        "the client may go on by the response's id, and the conversation is too long for one");
    return false;
  }
  response.status = 200;
  response.set_header("X-Hame", "answered");
  response.set_content(answer,
                       request["stream"].is_true() ? "text/event-stream" : "application/json");
  tally_.answered(reads, exchange.bytes);
  return true;
}

void Gateway::take_note(const Exchange& exchange, const std::string& reply_body) {
  if (!exchange.turn) {
    return;
  }
  const ChatItems reply = exchange.turn->read_reply(reply_body);
  tally_.forwarded(*exchange.turn, exchange.foreseen, reply, exchange.bytes);
  if (scribe_) {
    scribe_->record(*exchange.turn, reply, exchange.key);
  }
}

void Gateway::handle(const httplib::Request& request, std::string body,
                     httplib::Response& response) {
  const auto exchange = std::make_shared<Exchange>(credential_of(request));
  if (request.method == "GET" && request.path == "/hame/stats") {
    response.set_content(to_json(tally_.to_value(exchange->table)), "application/json");
    return;
  }
  const auto* api = std::ranges::find(
      apis_, std::string_view(request.path).substr(request.path.starts_with("/v1/") ? 3 : 0),
      &Api::route);
  bool has_answered = false;
  if (api != apis_.end() && request.method == "POST" && body.size() <= largest_read) {
    harmlessly([&] { has_answered = consider(*exchange, *api, body, response); });
  }
  if (!has_answered) {
    upstream_.forward(request, std::move(body), response,
                      exchange->turn && (is_shadow_ || scribe_),
                      [this, exchange](const std::string& reply) {
                        harmlessly([&] { take_note(*exchange, reply); });
                      });
  }
}

}  // namespace hame::proxy
