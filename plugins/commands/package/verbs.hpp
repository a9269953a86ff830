// What each verb of `hame package` does, once its command line is parsed. Each gives the exit
// code.
#pragma once

#include <optional>

#include <hame/archive/package.hpp>
#include <hame/services.hpp>

namespace hame::package {

// `page` is where to write it as HTML, or "" for stdout.
int inspect(const Services& services, const std::string& path, bool json,
            const std::optional<std::string>& page);
int verify(const Services& services, const std::string& path, bool require_trusted, bool json);

// With "" for `out`, it is named after the other. These return what they wrote.
fs::path unpack(const std::string& path, const std::string& out);
fs::path pack(const Services& services, const std::string& folder, const std::string& out);
fs::path make_key(const Services& services, const std::string& name);
fs::path sign(const Services& services, const std::string& path, const std::string& key);

struct TrustChange {
  std::string file;
  std::string name;
  std::string removed;
};

// Then lists the keys.
void trust(const Services& services, const TrustChange& change, bool json);

}  // namespace hame::package
