#include <array>
#include <memory>

#include <openssl/pem.h>

#include <hame/base/digest.hpp>
#include <hame/base/signature.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

using Key = std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)>;
using Buffer = std::unique_ptr<BIO, int (*)(BIO*)>;
using Context = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;

const unsigned char* bytes_in(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Key read_key(std::string_view pem, bool is_private) {
  const Buffer text(BIO_new_mem_buf(bytes_in(pem), static_cast<int>(pem.size())), BIO_free);
  pem_password_cb* no_password = [](char*, int, int, void*) { return -1; };
  Key key((is_private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY)(text.get(), nullptr,
                                                                       no_password, nullptr),
          EVP_PKEY_free);
  if (!key || EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519) {
    throw Error(is_private ? "it is no Ed25519 private key in PEM, or is under a password"
                           : "it is no Ed25519 public key in PEM");
  }
  return key;
}

std::string text_in(const Buffer& buffer) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<size_t>(size)};
}

// False unless it fills the array exactly, and has the one spelling that `to_hex` gives.
template <size_t Size>
bool from_hex(std::string_view hex, std::array<unsigned char, Size>& into) {
  size_t count = 0;
  return OPENSSL_hexstr2buf_ex(into.data(), Size, &count, std::string(hex).c_str(), '\0') == 1 &&
         to_hex({reinterpret_cast<const char*>(into.data()), Size}) == hex;
}

}  // namespace

KeyFiles make_signing_key() {
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  const Buffer secret(BIO_new(BIO_s_mem()), BIO_free);
  const Buffer shown(BIO_new(BIO_s_mem()), BIO_free);
  if (!key ||
      PEM_write_bio_PrivateKey(secret.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) !=
          1 ||
      PEM_write_bio_PUBKEY(shown.get(), key.get()) != 1) {
    throw Error("OpenSSL cannot make an Ed25519 key");
  }
  return {text_in(secret), text_in(shown)};
}

std::string public_key_of(std::string_view pem, bool is_private) {
  std::string raw(32, '\0');
  size_t size = raw.size();
  EVP_PKEY_get_raw_public_key(read_key(pem, is_private).get(),
                              reinterpret_cast<unsigned char*>(raw.data()), &size);
  return to_hex(raw);
}

std::string signature_of(std::string_view private_pem, std::string_view message) {
  const Key key = read_key(private_pem, true);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string raw(64, '\0');
  size_t size = raw.size();
  if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(raw.data()), &size,
                     bytes_in(message), message.size()) != 1) {
    throw Error("OpenSSL cannot sign with it");
  }
  return to_hex(raw);
}

bool signature_holds(std::string_view public_key, std::string_view message,
                     std::string_view signature) {
  std::array<unsigned char, 32> raw_key{};
  std::array<unsigned char, 64> raw{};
  if (!from_hex(public_key, raw_key) || !from_hex(signature, raw)) {
    return false;
  }
  const Key key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, raw_key.data(), raw_key.size()),
      EVP_PKEY_free);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return key && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), raw.data(), raw.size(), bytes_in(message),
                          message.size()) == 1;
}

}  // namespace hame
