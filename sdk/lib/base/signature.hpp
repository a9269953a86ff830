// Ed25519. A public key and a signature are lower-case hex, and keys' files are PEM.
#pragma once

#include <string>
#include <string_view>

namespace hame {

struct KeyFiles {
  std::string private_pem;
  std::string public_pem;
};

KeyFiles make_signing_key();

// Both throw unless the text is such a key, and not under a password.
std::string public_key_of(std::string_view pem, bool is_private);
std::string signature_of(std::string_view private_pem, std::string_view message);

bool signature_holds(std::string_view public_key, std::string_view message,
                     std::string_view signature);

}  // namespace hame
