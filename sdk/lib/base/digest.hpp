// SHA-256 and what is built on it. Digests are lower-case hex.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace hame {

// Keep one for many digests: setting it up costs more than hashing a short text.
class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);

  // The digest of all that was added since the last call.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
std::string random_hex(size_t bytes);

}  // namespace hame
