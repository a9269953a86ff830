// `hame package unpack` and `pack`
#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "slips.hpp"
#include "verbs.hpp"

namespace hame::package {
namespace {

void expect_distinct_keys(const Element& element) {
  std::set<std::string_view> keys;
  for (const Element& child : element.children) {
    if (element.type == Element::Type::map && !keys.insert(child.key).second) {
      throw SyntaxError(child.line,
                        fmt::format("`{}` is there twice; keep one", printable(child.key)));
    }
    expect_distinct_keys(child);
  }
}

// This parser knows lines. The table's takes deeper documents, and no comments.
Element with_lines(std::string_view text, bool is_json) {
  try {
    return parse_json(text);
  } catch (const SyntaxError&) {
    if (is_json) {
      return {};
    }
    throw;
  }
}

void expect_json(const fs::path& file, std::string_view text, bool is_hames, ValueTable& table) {
  if (text.contains('\0')) {
    throw Error(fmt::format("{} is not UTF-8 text; save it as that", file.string()));
  }
  const bool is_json = table.is_json(text, 0);
  try {
    if (const Element root = with_lines(text, is_json); is_hames) {
      expect_distinct_keys(root);
    }
  } catch (const SyntaxError& error) {
    throw Error(fmt::format("{}:{}: {}", file.string(), error.line, error.what()));
  }
  if (is_hames && !is_json) {
    throw Error(fmt::format("{} is not plain JSON; remove its comments", file.string()));
  }
}

void add_tools(Value node, std::set<std::string>& tools) {
  if (node["type"].text() == "action") {
    tools.insert(node["tool"].str());
  }
  for (const Value inner : node.items()) {
    add_tools(inner, tools);
  }
}

bool holds_steps(const std::string& name) {
  return name == behavior_entry || name.starts_with("signatures/");
}

Entries edited_since(Value manifest, Entries entries) {
  std::erase_if(entries, [&](const auto& entry) {
    return digest_of(entry.second) == manifest["files"][entry.first].text();
  });
  return entries;
}

Entries without_signature(Entries entries) {
  entries.erase(signature_entry);
  return entries;
}

bool is_sound(const Entries& entries, Values values) {
  std::string fault;
  return abi::guarded(abi::sink_into(fault), [&] { read_package(entries, values); }) == HAME_OK;
}

// With new digests. If the procedure was edited, what was said of the old one goes.
Value renewed(Value manifest, const Entries& entries, bool is_edited) {
  const Values make = manifest.values();
  std::vector<Values::Field> digests;
  std::set<std::string> tools;
  for (const auto& [name, bytes] : entries) {
    if (name != manifest_entry && name != signature_entry) {
      digests.emplace_back(name, make.string(digest_of(bytes)));
    }
    if (holds_steps(name)) {
      const Value json = make.try_parse(bytes);
      add_tools(json["root"], tools);
      std::ranges::transform(json["tools"].items(), std::inserter(tools, tools.end()),
                             &Value::str);
    }
  }
  manifest = with_members(manifest, {{"files", make.object(digests)}});
  return is_edited ? with_members(as_unverified(manifest),
                                  {{"required_capabilities", make.strings(tools)}})
                   : manifest;
}

}  // namespace

fs::path unpack(const std::string& path, const std::string& out) {
  const ValueTable table;
  const Entries entries = read_sound_entries(path, table);
  fs::path folder = out.empty() ? fs::path(path).stem() : fs::path(out);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error(fmt::format("{} is not empty; name a new folder as --out", folder.string()));
  }
  for (const auto& [name, bytes] : entries) {
    write_file(folder / name, bytes);
  }
  return folder;
}

fs::path pack(const Services& services, const std::string& folder, const std::string& out) {
  const fs::path root = (typed_path(folder) / "").parent_path();
  fs::path file = out.empty() ? root.filename().concat(".jdsl") : fs::path(out);
  if (!fs::exists(root / manifest_entry)) {
    throw Error(fmt::format("{} has no {}; name a folder that `hame package unpack` wrote", folder,
                            manifest_entry));
  }
  if (is_within(fs::absolute(file), root)) {
    throw Error(fmt::format("{} would be in the folder that is packed; name another --out",
                            file.string()));
  }
  expect_replaceable(file, "PK", "package");
  ValueTable table;
  Entries entries = read_entries(root);
  for (auto& [name, bytes] : entries) {
    if (name.ends_with(".json") && !entries[manifest_entry].contains(digest_of(bytes))) {
      bytes = std::string(without_bom(bytes));
      const bool is_hames = holds_steps(name) || name == manifest_entry || name == "habits.json";
      expect_json(fs::path(folder) / name, bytes, is_hames, table);
    }
  }
  const Value before = table.try_parse(entries[manifest_entry]);
  for (auto& [name, bytes] : entries) {
    // A change of layout alone is no edit.
    if (const Value json = table.try_parse(bytes);
        json && digest_of(to_pretty_json(json)) == before["files"][name].text()) {
      bytes = to_pretty_json(json);
    }
  }
  std::string archive;
  try {
    const Entries edited = edited_since(before, entries);
    const bool is_edited =
        has_edited_inputs(before) || std::ranges::any_of(edited | std::views::keys, holds_steps);
    if (is_edited) {
      entries.erase("provenance.json");
    }
    if (const Value manifest = renewed(before, entries, is_edited); !(manifest == before)) {
      entries[manifest_entry] = to_pretty_json(manifest);
    } else if (entries.contains(signature_entry) && !is_sound(entries, table)) {
      entries[manifest_entry] = to_pretty_json(before);  // the layout that was signed
    }
    refuse_slips(edited, read_package(without_signature(entries), table));
    archive = zip(entries);
    unzip(archive, package_limits);  // an archive has limits that a folder has not
  } catch (const Error& error) {
    throw Error(fmt::format("{} is not a sound package: {}", folder, error.what()));
  }
  if (entries.contains(signature_entry) && !is_sound(entries, table)) {
    if (out.empty() && fs::exists(file) && read_entries(file).contains(signature_entry)) {
      throw Error(fmt::format("it would replace {}, which is signed; name the new file with --out",
                              file.string()));
    }
    archive = zip(without_signature(std::move(entries)));
    services.log("It is packed without its signature; `hame package sign` adds yours.");
  }
  replace_file(file, archive, 0666);
  return file;
}

}  // namespace hame::package
