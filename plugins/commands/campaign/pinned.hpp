// A folder at the campaign's root that must stay as it is: the evaluator, the data or prepared/.
#pragma once

#include <map>
#include <vector>

#include <hame/base/tree.hpp>
#include <hame/journal/layout.hpp>
#include <hame/services.hpp>

namespace hame::campaign {

// With what its links lead to, and without `left_out` or what would be stale or secret.
void copy_in(const Services& services, const fs::path& from, const fs::path& to,
             const std::vector<fs::path>& left_out = {});

class Pinned {
 public:
  // Records the folder as it is now. It is restored from `source` or, with none, from a copy.
  static void pin(const Layout& layout, const std::string& name, const fs::path& source);

  // With no files, if it was never pinned.
  Pinned(const Layout& layout, const std::string& name);

  const fs::path& folder() const { return folder_; }
  bool is_pinned() const { return !source_.empty(); }

  // A path, from the campaign's root, that was changed, added or removed; or "". It reads only
  // files whose stamps differ.
  std::string find_change();

  // The same for a copy of these of its entries.
  std::string find_change_in(const fs::path& copy, const std::vector<fs::path>& entries) const;

  // The first of its files that is another one in the source now, or "".
  std::string find_change_in_source() const;

  // Throws if the source has changed too.
  void restore();

 private:
  struct Member {
    std::string digest;
    Stamp stamp;
  };

  std::vector<std::string> changes();

  std::string name_;
  fs::path folder_;
  fs::path source_;
  std::map<std::string, Member> files_;
};

}  // namespace hame::campaign
