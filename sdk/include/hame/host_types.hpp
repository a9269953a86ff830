// What Hame and a host adapter tell each other. Paths are absolute unless they are said to be in
// the session's home.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hame {

struct LoginFile {
  std::string user;     // the user's own; a refreshed copy is written back if it is JSON
  std::string session;  // where the host looks for it, in the session's home
};

// How the guidance tells the model to use something. `{name}` and `{home}` are filled in.
struct Reach {
  std::string skill;
  std::string delegate;
  std::string server;
};

struct HostFacts {
  std::string program;                // looked for on PATH; "" if there is none
  std::string install;                // the command that installs it
  std::vector<std::string> options;   // those that --host-option may set, beside `program`
  std::vector<std::string> settings;  // the user's own files and folders; other hosts' sessions
                                      // cannot read them
  std::vector<LoginFile> logins;
  std::vector<std::string> keys;         // variables that hold a key; "*" if it may use anyone's
  std::vector<std::string> hook_events;  // those that it fires, by their names in a harness
  bool resumes = false;
  std::string skills_folder;  // in the session's home; Hame copies the skills there
  Reach reach;
  std::string history;              // its transcripts' file or folder, in the session's home
  std::vector<std::string> meters;  // which of "tokens" and "usd" it reports
};

struct Delegate {
  std::string name;
  std::string description;
  std::string prompt;
  std::vector<std::string> tools;  // by their names in a harness; none means all
  std::string model;
};

// An MCP server, which has a `command` or a `url`. Its arguments, and the values of its `env` and
// `headers`, may hold `${VAR}` and `${VAR:-default}`. The host's environment has those variables.
struct ToolServer {
  std::string name;
  std::string command;
  std::vector<std::string> args;
  std::map<std::string, std::string> env;
  std::string cwd;
  std::string url;
  std::map<std::string, std::string> headers;
};

struct HostRequest {
  std::string program;
  std::map<std::string, std::string> options;
  std::string model;  // "" for the host's default
  std::string home;   // the session's own, and its HOME
  std::string directory;
  std::vector<std::string> other_folders;  // what the agent's file tools need beside `directory`
  std::string id;                          // a UUID, for a host that lets the caller choose
  std::string resume;                      // the host's id of the session to continue, or ""
  std::vector<Delegate> delegates;
  std::vector<ToolServer> servers;

  // A shell command that takes the host's hook payload on stdin and prints the answer. It must be
  // called for these events, and given so many seconds for each. SessionStart is always one.
  std::string hook_command;
  std::map<std::string, int> hook_seconds;
  // Those that PreToolUse hooks name. One that the host could not deny must be switched off.
  std::vector<std::string> guarded_tools;
};

struct StagedFile {
  std::string path;  // in the session's home
  std::string text;
  bool executable = false;
};

// A JSON file's `hooks` are added to those that the project has. Any other file is written whole.
struct ProjectHooks {
  std::string path;  // in the project
  std::string text;
  std::string note;  // what the user must do before the host runs them, or ""
};

// The command runs in the session's directory, with the prompt on stdin.
struct HostPlan {
  std::vector<std::string> command;
  std::vector<StagedFile> files;
  std::map<std::string, std::string> environment;
  std::map<std::string, std::string> filled_environment;  // Hame fills in each `${VAR}`
};

struct Usage {
  int64_t input_tokens = 0;  // without the cached ones
  int64_t output_tokens = 0;
  int64_t cache_read_tokens = 0;
  int64_t cache_write_tokens = 0;
  std::optional<double> usd;  // nothing if the host does not say

  int64_t tokens() const {
    return input_tokens + output_tokens + cache_read_tokens + cache_write_tokens;
  }

  Usage& add(const Usage& other, int times = 1) {
    input_tokens += times * other.input_tokens;
    output_tokens += times * other.output_tokens;
    cache_read_tokens += times * other.cache_read_tokens;
    cache_write_tokens += times * other.cache_write_tokens;
    if (other.usd) {
      usd = usd.value_or(0) + times * *other.usd;
    }
    return *this;
  }
};

// The last three are Hame's to find, not an adapter's.
enum class Cause { crash, login, limit, api, turns, budget, loop, hooks, deadline, cancelled };

struct Failure {
  Cause cause = Cause::crash;
  std::string message;
  int64_t retry_at = 0;  // for a limit, when it resets, in Unix seconds; 0 if not known
};

struct HostRun {
  std::string output;  // the file with this run's stdout
  std::string home;
  int exit_code = 0;
  Usage earlier;  // of the session's earlier runs, for a host that reports totals
};

struct HostOutcome {
  std::string answer;
  std::string session;             // the host's id, to resume with
  Usage usage;                     // of this run alone, its delegates included
  std::optional<Failure> failure;  // a non-zero exit is a failure even without one
};

// What a harness's hooks decided about one event.
struct HookDecision {
  bool blocked = false;  // a call is denied, or a stop is sent back
  bool halted = false;   // the session is to end
  std::string reason;
  std::string context;  // for the model to read
  std::string input;    // JSON: the arguments that the call is to have instead, or ""
};

}  // namespace hame
