// What adapters share in staging a session.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/document/json.hpp>
#include <hame/host_types.hpp>

namespace hame {

// A server in the form that every host can hold: all that it needs is in whole variables of the
// host's environment. Hosts differ in whether they fill in templates, set a directory, or take a
// `$` in an argument literally, so a script does those things.
struct MountedServer {
  std::string name;
  std::string script;  // "" for an HTTP server
  std::string url;
  Variables variables;  // for each variable of the script, or each header, the host's variable

  // `variables`, with each of the host's variables between `before` and `after`.
  Json references(std::string_view before, std::string_view after) const;
};

// Adds the scripts and the variables to `plan`.
std::vector<MountedServer> mount_servers(const HostRequest& request, HostPlan& plan);

// {EVENT: [{"hooks": [{"type": "command", ...}]}]}, which several hosts read.
Json hook_entry(const std::string& command, int timeout);
Json hook_settings(const HostRequest& request);

// A settings file that sends each of the events to the command.
std::string capture_settings(const std::string& command, std::initializer_list<const char*> events,
                             int timeout);

// Markdown with front matter. A null field is left out.
std::string with_front_matter(const Json& fields, const std::string& body);

// A user's settings file, in which comments and trailing commas are allowed; {} if there is none.
Json read_settings(const fs::path& path);
OrderedJson read_ordered_settings(const fs::path& path);

// Adds `flag value` unless the value is empty.
void add_option(HostPlan& plan, const std::string& flag, const std::string& value);

// Adds the words of the option `args`, with which users reach any flag of their host.
void add_user_arguments(const HostRequest& request, HostPlan& plan);

// In the form that `package run --mcp` reads, with each `${VAR}` left as it is.
std::string mcp_json(const std::vector<ToolServer>& servers);

}  // namespace hame
