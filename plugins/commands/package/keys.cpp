// `hame package keygen`, `sign` and `trust`
#include <hame/archive/trust.hpp>
#include <hame/base/file.hpp>
#include <hame/base/signature.hpp>
#include <hame/base/table.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame::package {
namespace {

constexpr size_t largest_key = size_t{1} << 16;

fs::path own_keys_folder(const Services& services) {
  return fs::path(services.home()) / "keys";
}

std::string checked_name(const std::string& name) {
  const auto is_allowed = [](char c) {
    return is_word_character(c) || std::string_view("-_.@").contains(c);
  };
  if (name.empty() || name.front() == '.' || !std::ranges::all_of(name, is_allowed)) {
    throw UsageError("a key's name has only letters, digits, - _ . and @");
  }
  return name;
}

std::string key_in(const fs::path& file, const std::string& pem, bool is_private) {
  try {
    return public_key_of(pem, is_private);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}; name a .{} file that `hame package keygen` wrote",
                            file.string(), error.what(), is_private ? "key" : "pub"));
  }
}

void add_trusted(const Services& services, const std::string& name, const fs::path& file,
                 const std::string& pem) {
  const std::string key = key_in(file, pem, false);
  if (const auto known = trusted_keys(services); known.contains(name) && known.at(name) != key) {
    throw Error(
        fmt::format("another key is trusted as `{0}`; choose another name, or run `hame package "
                    "trust --remove {0}`",
                    name));
  }
  fs::create_directories(trusted_keys_folder(services));
  replace_file(trusted_keys_folder(services) / (name + ".pub"), pem, 0666);
}

fs::path find_own_key(const Services& services, const std::string& given) {
  if (fs::is_regular_file(given)) {
    return given;
  }
  std::set<std::string> names;
  std::error_code none;
  for (const fs::path& file : fs::directory_iterator(own_keys_folder(services), none)) {
    if (file.extension() == ".key") {
      names.insert(file.stem());
    }
  }
  if (names.empty()) {
    throw Error("you have no key; `hame package keygen` makes one");
  }
  const std::string name = given.empty() && names.size() == 1 ? *names.begin() : given;
  if (!names.contains(name)) {
    throw Error(fmt::format("{}; name one of {} with --key",
                            given.empty() ? "you have several keys" : "there is no key " + given,
                            fmt::join(names, ", ")));
  }
  return own_keys_folder(services) / (name + ".key");
}

}  // namespace

fs::path make_key(const Services& services, const std::string& name) {
  const fs::path folder = own_keys_folder(services);
  const fs::path secret = folder / (checked_name(name) + ".key");
  fs::path shown = folder / (name + ".pub");
  if (fs::exists(secret)) {
    throw Error(fmt::format("{} is there already, and is not replaced; give another name",
                            secret.string()));
  }
  const KeyFiles key = make_signing_key();
  add_trusted(services, name, shown, key.public_pem);
  write_file(shown, key.public_pem);
  replace_file(secret, key.private_pem, 0600);
  return shown;
}

fs::path sign(const Services& services, const std::string& path, const std::string& key) {
  const fs::path file = find_own_key(services, key);
  const std::string pem = read_whole(file, largest_key);
  const ValueTable make;
  Entries entries = read_sound_entries(path, make);
  const std::string& signature = entries[signature_entry] = to_pretty_json(
      make.object({{"algorithm", make.string("ed25519")},
                   {"key", make.string(key_in(file, pem, true))},
                   {"signature", make.string(signature_of(pem, signed_text(entries)))}}));
  fs::is_directory(path) ? replace_file(fs::path(path) / signature_entry, signature, 0666)
                         : replace_file(fs::canonical(path), zip(entries), 0666);
  return path;
}

void trust(const Services& services, const TrustChange& change, bool json) {
  if (!change.removed.empty() &&
      !fs::remove(trusted_keys_folder(services) / (checked_name(change.removed) + ".pub"))) {
    throw Error(
        fmt::format("no key is trusted as `{}`; `hame package trust` lists them", change.removed));
  }
  if (!change.file.empty()) {
    add_trusted(
        services,
        checked_name(change.name.empty() ? fs::path(change.file).stem().native() : change.name),
        change.file, std::string(without_bom(read_whole(change.file, largest_key))));
  }
  const ValueTable make;
  std::vector<Values::Field> fields;
  TableRows rows{{"TRUSTED", "KEY"}};
  const auto keys = trusted_keys(services);
  for (const auto& [name, key] : keys) {
    fields.emplace_back(name, make.string(key));
    rows.push_back({name, key});
  }
  json ? print_json(make.object({{"trusted", make.object(fields)}})) : print_table(rows);
}

}  // namespace hame::package
