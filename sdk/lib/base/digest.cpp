#include <array>
#include <span>
#include <vector>

// The EVP interface first loads OpenSSL's providers, which takes longer than most verbs do.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <hame/base/digest.hpp>
#include <hame/base/file.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(2 * bytes.size(), '0');
  for (char* next = text.data(); const unsigned char byte : bytes) {
    *next++ = digits[byte >> 4];
    *next++ = digits[byte & 15];
  }
  return text;
}

void require(bool succeeded) {
  if (!succeeded) {
    throw Error("the system's cryptography failed");
  }
}

}  // namespace

Sha256::Sha256() : context_(new SHA256_CTX, [](SHA256_CTX* context) { delete context; }) {
  SHA256_Init(context_.get());
}

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::finish() {
  Digest digest{};
  SHA256_Final(digest.data(), context_.get());
  SHA256_Init(context_.get());
  return hex(digest);
}

std::string sha256(std::string_view bytes) {
  return Sha256().add(bytes).finish();
}

std::string sha256_of_file(const std::string& path) {
  File file(path);
  Sha256 hasher;
  std::array<char, 1 << 16> chunk;
  while (const size_t count = file.read(chunk.data(), chunk.size())) {
    hasher.add({chunk.data(), count});
  }
  return hasher.finish();
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  Digest digest{};
  require(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
               reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data(),
               nullptr) != nullptr);
  return hex(digest);
}

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  require(getentropy(bytes.data(), count) == 0);
  return bytes;
}

std::string random_hex(size_t bytes) {
  return to_hex(random_bytes(bytes));
}

std::string to_hex(std::string_view bytes) {
  return hex({reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()});
}

std::string base64(std::string_view bytes) {
  std::vector<unsigned char> text(4 * (bytes.size() / 3 + 1) + 1);
  const int size =
      EVP_EncodeBlock(text.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                      static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

}  // namespace hame
