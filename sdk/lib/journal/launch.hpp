// What a campaign was started with. A resume needs nothing else.
#pragma once

#include <hame/harness/harness.hpp>

namespace hame::campaign {

struct Brief {
  std::string text;
  std::string objective;
  std::string measured_by;
  std::string baseline;
  std::string target;
};

// Totals for the campaign, across resumes. A dial that is not set does not limit it.
struct Budget {
  std::optional<double> minutes;
  std::optional<double> experiments;
  std::optional<double> usd;
  std::optional<double> tokens;
  std::optional<double> reserve_minutes;

  bool operator==(const Budget&) const = default;
};

struct Dial {
  const char* name;
  std::optional<double> Budget::* value;
};

inline constexpr std::array dials = {Dial{"minutes", &Budget::minutes},
                                     Dial{"experiments", &Budget::experiments},
                                     Dial{"usd", &Budget::usd}, Dial{"tokens", &Budget::tokens},
                                     Dial{"reserve_minutes", &Budget::reserve_minutes}};

struct ModuleChoice {
  std::string stage;
  std::string host;
  std::vector<std::string> host_options;
  std::string model;
  double minutes = 0;  // for one session; 0 for what the budget leaves
};

struct PluginPin {
  std::string path;
  std::string hash;
};

struct BankPin {
  std::string name;
  std::string reference;  // its name, or the address that was given
  std::string commit;     // "" if it was empty
};

// Paths are absolute, and "" where none was given.
struct Launch {
  int schema_version = 1;
  std::string id;  // also that of its capture
  std::string directory;
  std::vector<std::string> configs;
  Brief brief;
  std::string repo;
  std::string evaluation;
  std::string data;
  std::string holdout;
  std::vector<std::string> hidden;          // the holdout, and whatever else shows its files
  std::string evaluate;                     // the evaluator's command, if the user gave it
  std::vector<std::string> import_folders;  // of the repository, that Python has on its path
  bool maximize = false;
  Budget budget;
  int lanes = 1;
  std::string runner = "local";  // of the evaluations
  std::optional<int> evaluations_at_once;
  double evaluation_minutes = 10;
  int verification_attempts = 2;
  bool confined = true;
  uint32_t seed = 0;
  std::optional<HarnessIdentity> harness;
  FileDigests harness_files;
  std::vector<BankPin> experience;
  std::map<std::string, ModuleChoice> modules;
  std::map<std::string, PluginPin> plugins;  // by KIND-NAME

  // Such an evaluation outlives a killed engine.
  bool evaluates_elsewhere() const { return runner != "local"; }
};

}  // namespace hame::campaign
