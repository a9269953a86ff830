// Finds the importer for a log: an importer plugin, or a host adapter for its own transcripts.
#pragma once

#include <map>

#include <hame/abi/importer.h>
#include <hame/services.hpp>

namespace hame::capture {

class Formats {
 public:
  // With a name, only that format is known.
  Formats(const Services& services, const std::string& only);

  // Null if none recognises the file. Throws if several do.
  const hame_importer* recognise(const std::string& path) const;

  // For a file that the user has named.
  const hame_importer& for_file(const std::string& path) const;

  std::string names() const;

 private:
  std::map<std::string, const hame_importer*> importers_;
  bool is_chosen_;
};

}  // namespace hame::capture
