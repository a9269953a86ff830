#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/http/model_server.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
using namespace std::chrono_literals;
namespace {

void wait(const Services& services, std::chrono::milliseconds time) {
  for (constexpr auto slice = 50ms; time > 0ms; time -= slice) {
    services.stop_if_cancelled();
    std::this_thread::sleep_for(slice);
  }
}

std::string environment(const std::string& name) {
  return std::string(trim(variable(name)));
}

double positive(Value config, const std::string& name, const char* key, double otherwise) {
  if (config[key] && (!config[key].is_number() || config[key].number() <= 0)) {
    throw Error(fmt::format("the config's models.{}.{} must be a number above 0", name, key));
  }
  return config[key] ? config[key].number() : otherwise;
}

}  // namespace

ModelServer find_model_server(const Services& services, const ModelProvider& provider,
                              const std::string& url) {
  const ValueTable table;
  const Value config = table.parse(services.config_json())["models"][provider.name];
  std::string base = provider.base_url;
  for (const std::string& choice :
       {config["base_url"].str(), environment(provider.prefix + "_BASE_URL"), url}) {
    base = choice.empty() ? base : choice;
  }
  const std::string variable =
      config["key_variable"] ? config["key_variable"].str() : provider.prefix + "_API_KEY";
  const std::string key = environment(variable);
  if (printable(key) != key) {
    throw Error(fmt::format(
        "{} holds a line break or another control character; set it to the key alone", variable));
  }
  return {std::string(trim(base, "/")), variable, key,
          positive(config, provider.name, "timeout", 120),
          static_cast<long>(positive(config, provider.name, "attempts", 4))};
}

HttpResponse post(const Services& services, const ModelServer& server, const std::string& json) {
  const HttpRequest request{"POST", server.url, server.headers, json, server.timeout_seconds};
  HttpClient client;
  constexpr std::chrono::milliseconds longest_wait = 60s;
  std::chrono::milliseconds backoff = 250ms;
  for (long attempt = 1;; ++attempt, backoff = std::min(2 * backoff, longest_wait)) {
    HttpResponse response = client.send(request, [&] { return services.cancelled(); });
    services.stop_if_cancelled();
    const bool may_pass =
        response.fault.empty()
            ? response.status == 408 || response.status == 429 || response.status >= 500
            : response.may_pass;
    if (attempt >= server.attempts || !may_pass) {
      if (!response.fault.empty()) {
        throw Error(
            fmt::format("the model server at {} did not answer: {}", server.url, response.fault));
      }
      return response;
    }
    wait(services, std::clamp<std::chrono::milliseconds>(
                       std::chrono::seconds(response.retry_after), backoff, longest_wait));
  }
}

// A server may quote the key that it refuses.
std::string complaint(const HttpResponse& response, const ModelServer& server, Value body) {
  constexpr size_t longest = 300;
  std::string text = body["error"]["message"] ? body["error"]["message"].str()
                     : body                   ? to_json(body)
                                              : "";
  for (size_t at = 0;
       server.key.size() > 3 && (at = text.find(server.key)) != std::string::npos;) {
    text.replace(at, server.key.size(), "***");
  }
  const bool is_refusal = response.status == 401 || response.status == 403;
  return fmt::format("the model server at {} answered {} {:.{}}{}", server.url, response.status,
                     printable(text), longest, is_refusal ? "; check " + server.key_variable : "");
}

}  // namespace hame
