#include <fmt/format.h>

#include <hame/archive/package.hpp>
#include <hame/base/signature.hpp>
#include <hame/base/text.hpp>
#include <hame/behavior/listing.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr const char* package_format = "jdsl.package.v1";
constexpr const char* tools_entry = "tools.json";
constexpr const char* provenance_entry = "provenance.json";
constexpr const char* habits_entry = "habits.json";

// The manifest has no digest of its own, so its verification keeps one of the inputs.
std::string digest_of_inputs(Value inputs) {
  std::string text;
  for (const Value input : inputs.items()) {
    for (const char* key : {"name", "type", "default", "required"}) {
      text += to_json(input[key]) + ",";
    }
  }
  return digest_of(text);
}

class PackageReader {
 public:
  PackageReader(Entries entries, Values values) : entries_(std::move(entries)), values_(values) {}

  Package read(std::span<const std::string> input_names) const {
    const Value manifest = json(manifest_entry);
    if (manifest["format"] && manifest["format"].text() != package_format) {
      throw Error(fmt::format("its format is {}, and this hame reads {}",
                              to_json(manifest["format"]), package_format));
    }
    if (!manifest["name"].is_string()) {
      throw Error("manifest.json has no `name`");
    }
    check_digests(manifest["files"]);
    std::vector<Value> signatures;
    for (const auto& [name, bytes] : entries_) {
      if (name.starts_with("signatures/") && name.ends_with(".json")) {
        signatures.push_back(json(name));
      }
    }
    const Value procedure = values_.object({{"root", json(behavior_entry)["root"]},
                                            {"signatures", values_.array(signatures)},
                                            {"inputs", manifest["inputs"]}});
    Package package{has_edited_inputs(manifest) ? as_unverified(manifest) : manifest,
                    json_if_any(tools_entry)["tools"],
                    json_if_any(provenance_entry)["nodes"],
                    read_procedure(procedure, input_names),
                    json_if_any(habits_entry),
                    signer()};
    const auto declared = package.capabilities();
    for (const std::string& tool : tools_of(package.procedure)) {
      if (!declared.contains(tool)) {
        throw Error(fmt::format("it calls {}, which required_capabilities does not list",
                                printable(tool)));
      }
    }
    return package;
  }

 private:
  const std::string& bytes_of(const std::string& name) const {
    const auto entry = entries_.find(name);
    if (entry == entries_.end()) {
      throw Error(fmt::format("it has no {}", printable(name)));
    }
    return entry->second;
  }

  Value json(const std::string& name) const {
    const std::string& bytes = bytes_of(name);
    try {
      return values_.parse(without_bom(bytes));
    } catch (const Error& error) {
      throw Error(fmt::format("{} is not JSON: {}", printable(name), error.what()));
    }
  }

  Value json_if_any(const std::string& name) const {
    return entries_.contains(name) ? json(name) : Value();
  }

  std::string signer() const {
    const Value signature = json_if_any(signature_entry);
    if (signature && (signature["algorithm"].text() != "ed25519" ||
                      !signature_holds(signature["key"].text(), signed_text(entries_),
                                       signature["signature"].text()))) {
      throw Error("its signature does not hold, so it was changed after it was signed");
    }
    return signature["key"].str();
  }

  void check_digests(Value files) const {
    std::set<std::string_view> listed{manifest_entry, signature_entry};
    for (const auto [name, digest] : files.members()) {
      listed.insert(name.text());
      if (name.text() != manifest_entry && digest.text() != digest_of(bytes_of(name.str()))) {
        throw Error(
            fmt::format("{} does not match its digest in the manifest", printable(name.text())));
      }
    }
    for (const auto& [name, bytes] : entries_) {
      if (!listed.contains(name)) {
        throw Error(fmt::format("{} is not listed in the manifest", printable(name)));
      }
    }
  }

  Entries entries_;
  Values values_;
};

}  // namespace

bool has_edited_inputs(Value manifest) {
  const Value verified = manifest["verification"]["inputs_digest"];
  return verified && verified.text() != digest_of_inputs(manifest["inputs"]);
}

Value as_unverified(Value manifest) {
  const Values make = manifest.values();
  return with_members(manifest,
                      {{"verification", make.object({{"status", make.string("unverified")}})}});
}

std::set<std::string> Package::capabilities() const {
  std::set<std::string> names;
  for (const Value name : manifest["required_capabilities"].items()) {
    names.insert(name.str());
  }
  return names;
}

std::vector<std::string> Package::read_only() const {
  std::vector<std::string> names;
  // jdsl calls nearly every tool read-only without being told, so its word is not taken.
  for (const Value tool : tools.items()) {
    if (tool["effects"]["read_only"].is_true() &&
        manifest["source"]["compiler"].text() != "jdsl-compiler") {
      names.push_back(tool["logical_id"].str());
    }
  }
  std::ranges::transform(habits["read_only"].items(), std::back_inserter(names), &Value::str);
  return names;
}

std::string_view Package::verification_status() const {
  const Value status = manifest["verification"]["status"];
  return status ? status.text() : "unverified";
}

std::string Package::listing() const {
  std::map<std::string, std::string> notes;
  for (const Value entry : provenance.items()) {
    notes[entry["node_id"].str()] =
        fmt::format("{} {}", entry["evidence_grade"].text(), entry["rationale_summary"].text());
  }
  return hame::listing(procedure, notes);
}

namespace {

Package read_from(const fs::path& path, Entries entries, Values values,
                  std::span<const std::string> input_names) {
  try {
    return PackageReader(std::move(entries), values).read(input_names);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is not a sound package: {}; {}", path.string(), error.what(),
                            fs::is_directory(path) ? "after an edit, run `hame package pack`"
                                                   : "get or compile it again"));
  }
}

}  // namespace

Package read_package(const fs::path& path, Values values,
                     std::span<const std::string> input_names) {
  return read_from(path, read_entries(path), values, input_names);
}

Entries read_sound_entries(const fs::path& path, Values values) {
  Entries entries = read_entries(path);
  read_from(path, entries, values, {});
  return entries;
}

Package read_package(Entries entries, Values values) {
  return PackageReader(std::move(entries), values).read({});
}

Package unpack_package(std::string_view archive, Values values) {
  return read_package(unzip(archive, package_limits), values);
}

std::string with_habits(std::string_view archive, Value habits) {
  const Values make = habits.values();
  Entries entries = unzip(archive, package_limits);
  const Value manifest = make.parse(entries[manifest_entry]);
  const Value digest = make.string(digest_of(entries[habits_entry] = to_pretty_json(habits)));
  entries[manifest_entry] = to_pretty_json(with_members(
      manifest, {{"files", with_members(manifest["files"], {{habits_entry, digest}})}}));
  return zip(entries);
}

std::string dump_package(std::string_view archive) {
  std::string text;
  for (const auto& [name, bytes] : unzip(archive, package_limits)) {
    text += fmt::format("## {}\n{}\n", name, bytes);
  }
  return text;
}

std::string write_package(const Package& package, Entries other_entries) {
  const Values make = package.procedure.values;
  const Value procedure = to_value(package.procedure);
  Entries entries = std::move(other_entries);
  entries[behavior_entry] = to_pretty_json(
      make.object({{"format", make.string("jdsl.behavior.v1")}, {"root", procedure["root"]}}));
  entries[tools_entry] = to_pretty_json(make.object({{"tools", package.tools}}));
  entries[provenance_entry] = to_pretty_json(make.object({{"nodes", package.provenance}}));
  for (const Value signature : procedure["signatures"].items()) {
    entries[fmt::format("signatures/{}.json", signature["id"].text())] = to_pretty_json(signature);
  }
  std::vector<Values::Field> files;
  for (const auto& [name, bytes] : entries) {
    files.emplace_back(name, make.string(digest_of(bytes)));
  }
  std::vector<Values::Field> manifest{{"format", make.string(package_format)}};
  for (const auto [key, value] : package.manifest.members()) {
    const bool has_passed = key.text() == "verification" && value["status"].text() == "passed";
    manifest.emplace_back(
        key.text(),
        has_passed ? with_members(value, {{"inputs_digest",
                                           make.string(digest_of_inputs(procedure["inputs"]))}})
                   : value);
  }
  manifest.insert(manifest.end(),
                  {{"inputs", procedure["inputs"]}, {"files", make.object(files)}});
  entries[manifest_entry] = to_pretty_json(make.object(manifest));
  return zip(entries);
}

void Package::refuse_if_failed(const std::string& path) const {
  if (verification_status() == "failed") {
    throw Error(
        fmt::format("{}: its manifest says that verification failed, so it does not run; compile "
                    "its episodes again",
                    path));
  }
}

}  // namespace hame
