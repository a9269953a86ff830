// An experience bank: a bare git repository, $HAME_HOME/experience/NAME. A change is one move of
// its branch, so a crash leaves it as it was before, or after.
#pragma once

#include <hame/bank/card.hpp>
#include <hame/services.hpp>

namespace hame::bank {

inline constexpr const char* own_bank = "mine";

class Bank {
 public:
  // By its name, or by its address, which is fetched the first time. `mine` is always there.
  static Bank open(const Services& services, const std::string& reference);

  // With no address it is a new, empty one. With no name it is named after its address.
  static Bank add(const Services& services, std::string name, const std::string& address);

  static bool is_name(std::string_view text);
  static std::vector<std::string> names(const Services& services);

  const std::string& name() const { return name_; }
  const fs::path& folder() const { return folder_; }
  std::string address() const;  // "" if it is not shared
  std::string head() const;     // "" while it is empty
  bool has_unshared_work() const;

  git::Files files(const std::string& commit,
                   const std::function<bool(const std::string&)>& is_wanted) const;
  Cards cards(const std::string& commit) const;

  // Adds what `change` returns, in one commit, while no other process can. Returns the commit, or
  // "" if there was no file.
  std::string add_files(const std::string& message,
                        const std::function<git::Files()>& change) const;

  // Merges in what others have shared.
  void update() const;

  // Updates, and then pushes. A new address is remembered once that has worked.
  void share(const std::string& new_address) const;

 private:
  Bank(const Services& services, const fs::path& folder);
  void pull(const std::string& from) const;

  Services services_;
  std::string name_;
  fs::path folder_;
  git::Repository repository_;
};

}  // namespace hame::bank
