#include "sealed_turns.hpp"

#include <openssl/evp.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

namespace hame::proxy {
namespace {

constexpr std::string_view prefix = "resp_hame.";
constexpr size_t longest_conversation = size_t{32} << 10;
constexpr int nonce_bytes = 12;
constexpr int tag_bytes = 16;

unsigned char* bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

// AES-256-GCM, in place, on a nonce, a tag and the text. False if it was not sealed with this key.
bool crypt(std::string& box, std::string_view key, bool seals) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free);
  std::string secret = hmac_sha256(key, prefix);
  unsigned char* tag = bytes_of(box) + nonce_bytes;
  unsigned char* text = tag + tag_bytes;
  int size = static_cast<int>(box.size()) - nonce_bytes - tag_bytes;
  return EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, bytes_of(secret),
                           bytes_of(box), seals ? 1 : 0) == 1 &&
         EVP_CipherUpdate(cipher.get(), text, &size, text, size) == 1 &&
         (seals || EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, tag_bytes, tag) == 1) &&
         EVP_CipherFinal_ex(cipher.get(), text + size, &size) == 1 &&
         (!seals || EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, tag_bytes, tag) == 1);
}

std::vector<Value> input_of(Value request) {
  const Value input = request["input"];
  const Values make = request.values();
  if (input.is_string()) {
    return {make.object({{"role", make.string("user")}, {"content", input}})};
  }
  std::vector<Value> items;
  std::ranges::copy(input.items(), std::back_inserter(items));
  return items;
}

}  // namespace

bool may_chain(Value request) {
  // A client that sends the model's own items back keeps the conversation itself.
  const auto is_sent_back = [](Value item) {
    return item["type"].text() == "function_call" && item["id"];
  };
  return request["store"].text() != "false" &&
         std::ranges::none_of(request["input"].items(), is_sent_back);
}

std::string seal_turn(const OwnTurn& turn, std::string_view key) {
  std::vector<Value> items = input_of(turn.request);
  for (const Value call : response_items(turn).items()) {
    items.push_back(with_members(call, {{"id", Value()}, {"status", Value()}}));
  }
  std::string box =
      random_bytes(nonce_bytes + tag_bytes) + to_json(turn.request.values().array(items));
  box.append((3 - box.size() % 3) % 3, ' ');  // so that its base64 has no padding
  if (box.size() > longest_conversation || !crypt(box, key, true)) {
    return "";
  }
  return std::string(prefix) + replaced(replaced(base64(box), "+", "-"), "/", "_");
}

Value unseal(Value request, std::string_view key) {
  const std::string_view id = request["previous_response_id"].text();
  if (!id.starts_with(prefix) || id.size() > 2 * longest_conversation) {
    return {};
  }
  std::string encoded = replaced(replaced(id.substr(prefix.size()), "-", "+"), "_", "/");
  std::string box(encoded.size(), '\0');
  const int size =
      EVP_DecodeBlock(bytes_of(box), bytes_of(encoded), static_cast<int>(encoded.size()));
  box.resize(static_cast<size_t>(std::max(size, 0)));
  if (size < nonce_bytes + tag_bytes || !crypt(box, key, false)) {
    return {};
  }
  const Values make = request.values();
  std::vector<Value> items;
  std::ranges::copy(make.parse(box.substr(nonce_bytes + tag_bytes)).items(),
                    std::back_inserter(items));
  std::ranges::copy(input_of(request), std::back_inserter(items));
  return with_members(request, {{"previous_response_id", Value()}, {"input", make.array(items)}});
}

}  // namespace hame::proxy
