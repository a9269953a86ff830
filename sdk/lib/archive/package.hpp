// A `.jdsl` package: a procedure and its evidence, in files that a manifest lists by digest.
#pragma once

#include <hame/archive/entries.hpp>
#include <hame/behavior/procedure.hpp>

namespace hame {

struct Package {
  Value manifest;
  Value tools;       // the entries of tools.json
  Value provenance;  // the entries of provenance.json
  Procedure procedure;
  Value habits;        // missing if it has none
  std::string signer;  // the public key whose signature holds, or "" if it is not signed

  std::set<std::string> capabilities() const;

  // The tools and the globs that were declared to change nothing.
  std::vector<std::string> read_only() const;
  std::string_view verification_status() const;

  // Throws if the package says that it failed its own verification.
  void refuse_if_failed(const std::string& path) const;

  // The procedure as pseudo-code, with each step's evidence.
  std::string listing() const;
};

// Whether its inputs differ from those with which it passed verification.
bool has_edited_inputs(Value manifest);
Value as_unverified(Value manifest);

// Reads an archive or a folder. Throws, naming the file and the cause, unless every entry is
// listed and unchanged and the procedure is well formed. `input_names` are as for read_procedure.
Package read_package(const fs::path& path, Values values,
                     std::span<const std::string> input_names = {});

Package read_package(Entries entries, Values values);

// The files of a package that `read_package` would take.
Entries read_sound_entries(const fs::path& path, Values values);

// The same from an archive's bytes.
Package unpack_package(std::string_view archive, Values values);

std::string with_habits(std::string_view archive, Value habits);

// Each entry's name and text.
std::string dump_package(std::string_view archive);

// The archive's bytes. The manifest's `format`, `inputs` and `files` are filled in here.
std::string write_package(const Package& package, Entries other_entries);

}  // namespace hame
