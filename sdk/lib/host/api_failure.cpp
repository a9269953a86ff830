#include <re2/re2.h>

#include <hame/host/stream.hpp>

namespace hame {

Failure api_failure(int64_t status, const std::string& message) {
  if (status == 0) {
    RE2::PartialMatch(message, R"re((?i)(?:status|code|error)"?:? *\(?([45]\d\d)\b)re", &status);
  }
  const auto says = [&](const char* pattern) { return RE2::PartialMatch(message, pattern); };
  if (status == 429 || says(R"((?i)(usage|rate|weekly|session).limit|hit your limit|quota)")) {
    return {Cause::limit, message};
  }
  if (status == 401 || status == 403 ||
      says(R"((?i)\b(log|sign)(ged|ed)? ?in\b|api.key|(refresh|access|oauth).token)")) {
    return {Cause::login, message};
  }
  return {Cause::api, message};
}

}  // namespace hame
