// SHA-256 and what is built on it. Digests are lower-case hex.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;

namespace hame {

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);

  // The digest of all that was added since the last call.
  std::string finish();

 private:
  std::unique_ptr<SHA256state_st, void (*)(SHA256state_st*)> context_;
};

std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::string& path);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

// Up to 256 bytes.
std::string random_bytes(size_t count);
std::string random_hex(size_t bytes);

std::string to_hex(std::string_view bytes);
std::string base64(std::string_view bytes);

}  // namespace hame
