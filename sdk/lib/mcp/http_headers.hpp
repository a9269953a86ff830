// The headers that a message needs over streamable HTTP. They depend on what went before.
#pragma once

#include <hame/http/client.hpp>
#include <hame/value.hpp>

namespace hame::mcp {

class MessageHeaders {
 public:
  explicit MessageHeaders(Headers given);

  // Notes the session, the revision, and the arguments that tools want repeated in headers.
  void learn(const HttpResponse& response, Value message);

  Headers of(Value message) const;
  bool has_session() const;

 private:
  struct Repeated {
    std::vector<std::string> path;
    std::string header;
  };
  void find_repeated(Value schema, std::vector<std::string> path, std::vector<Repeated>& found);

  Headers always_;
  std::map<std::string, std::vector<Repeated>, std::less<>> repeated_;  // by tool
};

}  // namespace hame::mcp
