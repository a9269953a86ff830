#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/base/signature.hpp>
#include <hame/base/text.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

fs::path reads_file(const Services& services) {
  return fs::path(services.home()) / "declared_reads.txt";
}

std::set<std::string> declared_reads(const Services& services) {
  const std::string text = fs::exists(reads_file(services)) ? read_file(reads_file(services)) : "";
  const auto lines = split(text, "\r\n");
  return {lines.begin(), lines.end()};
}

constexpr std::array policy_keys{"require_trusted", "max_calls", "max_writes", "max_model_calls",
                                 "max_seconds"};

// A slip of the pen must not switch the policy off. Other sections may have limits of their own,
// so only the telling names are looked for in them.
void refuse_misplaced_policy(const Services& services) {
  const ValueTable table;
  const Value config = table.parse(services.config_json());
  for (const auto [name, section] : config.members()) {
    for (const std::string key : policy_keys) {
      const bool is_telling = key == "require_trusted" || key == "max_writes" ||
                              lower(name.text()).starts_with("package");
      const bool is_loose = name.text() == key || name.text() == "packages." + key;
      const Value stray = is_loose ? section : is_telling ? section[key] : Value();
      if (stray && stray != config["packages"][key]) {
        throw Error(
            fmt::format("the config's {} is out of place; indent it under `packages`", key));
      }
    }
  }
}

}  // namespace

fs::path trusted_keys_folder(const Services& services) {
  return fs::path(services.home()) / "trusted";
}

std::map<std::string, std::string> trusted_keys(const Services& services) {
  std::map<std::string, std::string> keys;
  std::error_code none;
  for (const fs::path& file : fs::directory_iterator(trusted_keys_folder(services), none)) {
    try {
      if (file.extension() == ".pub") {
        keys[file.stem()] = public_key_of(read_file(file), false);
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}; delete it", file.string(), error.what()));
    }
  }
  return keys;
}

std::string trusted_name(const Services& services, const std::string& key) {
  for (const auto& [name, trusted] :
       key.empty() ? std::map<std::string, std::string>() : trusted_keys(services)) {
    if (trusted == key) {
      return name;
    }
  }
  return "";
}

std::string describe_signer(const Services& services, const Package& package) {
  const std::string name = trusted_name(services, package.signer);
  return package.signer.empty() ? "not signed"
         : name.empty()
             ? fmt::format("signed by a key that you do not trust ({:.12})", package.signer)
             : "signed by " + name;
}

bool requires_trusted_signer(const Services& services) {
  const Settings settings(services, "packages");
  settings.allow_only({policy_keys.begin(), policy_keys.end()});
  const std::string required = lower(settings.text("require_trusted", "false"));
  refuse_misplaced_policy(services);
  if (required != "true" && required != "false") {
    throw Error("the config's packages.require_trusted must be true or false");
  }
  return required == "true";
}

void expect_fit_to_use(const Services& services, const Package& package, const std::string& path,
                       bool require_trusted) {
  package.refuse_if_failed(path);
  if ((requires_trusted_signer(services) || require_trusted) &&
      trusted_name(services, package.signer).empty()) {
    throw Error(
        fmt::format("{} is {}, and a trusted signer is required; get its maker's key and run "
                    "`hame package trust`, or read it and run `hame package sign`",
                    path, describe_signer(services, package)));
  }
}

std::set<std::string> claimed_reads(const Package& package) {
  std::set<std::string> tools = package.capabilities();
  for (const Value habit : package.habits["habits"].items()) {
    tools.insert(habit["tool"].str());
  }
  std::vector<std::string> globs = package.read_only();
  const std::set<std::string> named(globs.begin(), globs.end());
  std::erase_if(globs, [&](const std::string& name) { return tools.contains(name); });
  std::erase_if(tools, [&](const std::string& tool) {
    return !named.contains(tool) && !matches_any(globs, tool);
  });
  return tools;
}

void vouch_for_reads(const Services& services, const Package& package) {
  const std::set<std::string> known = declared_reads(services);
  std::string added;
  for (const std::string& name : claimed_reads(package)) {
    added += known.contains(name) || printable(name) != name ? "" : name + "\n";
  }
  if (!added.empty()) {
    fs::create_directories(services.home());
    File(reads_file(services), O_WRONLY | O_CREAT | O_APPEND).write(added);
  }
}

std::set<std::string> believed_reads(const Services& services, const Package& package) {
  std::set<std::string> reads = claimed_reads(package);
  if (trusted_name(services, package.signer).empty()) {
    std::erase_if(reads, [known = declared_reads(services)](const std::string& name) {
      return !known.contains(name);
    });
  }
  return reads;
}

}  // namespace hame
