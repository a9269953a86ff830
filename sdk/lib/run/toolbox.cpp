#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/base/text.hpp>
#include <hame/run/toolbox.hpp>
#include <hame/value/edit.hpp>

namespace hame::package {
namespace {

void expect_none_missing(const char* table, const std::set<std::string>& missing,
                         const std::string& file, std::string_view or_else) {
  if (!missing.empty()) {
    const std::string fix =
        file.empty()              ? fmt::format("pass --tools FILE.py, with them in its {}", table)
        : file.starts_with("fd:") ? fmt::format("pass them as {}", lower(table))
                                  : fmt::format("add them to {} in {}", table, file);
    throw Error(printable(
        fmt::format("missing capabilities: {}; {}{}", fmt::join(missing, ", "), fix, or_else)));
  }
}

}  // namespace

Toolbox::Toolbox(const Services& services, const Package& package, const RunOptions& options,
                 Recording& recording, Allowance& allowance)
    : options_(options), recording_(recording), allowance_(allowance) {
  believed_reads_ = believed_reads(services, package);
  const Values values = package.procedure.values;
  std::set<std::string> tools = package.capabilities();
  std::set<std::string> predicates = predicates_of(package.procedure);
  std::erase_if(tools, [&](const std::string& name) { return options.own_tools.contains(name); });
  if (!options.tools.empty()) {
    in_python_ = python_.emplace(services, options.tools, values).tools();
    std::erase_if(tools, [&](const std::string& name) { return in_python_.contains(name); });
    std::erase_if(predicates, [bound = python_->predicates()](const std::string& name) {
      return bound.contains(name);
    });
  }
  std::vector<Value> listed;
  if (!options.mcp.empty()) {
    servers_.emplace(services, options.mcp, values);
    std::erase_if(tools, [&](const std::string& name) {
      if (servers_->has(name)) {
        listed.push_back(with_members(servers_->listing(name), {{"name", values.string(name)}}));
      }
      return servers_->has(name);
    });
  }
  expect_none_missing("TOOLS", tools, options.tools,
                      ", or name a server that has them in --mcp FILE");
  expect_none_missing("PREDICATES", predicates, options.tools, "");
  recording.offer(values.array(listed));
}

bool Toolbox::is_read(const std::string& tool) const {
  const bool is_served = !options_.own_tools.contains(tool) && !in_python_.contains(tool);
  const Value hint = is_served ? servers_->listing(tool)["annotations"]["readOnlyHint"] : Value();
  return (hint.is_boolean() ? hint.is_true() : believed_reads_.contains(tool)) ||
         matches_any(options_.read_only, tool);
}

Reply Toolbox::call(const std::string& tool, Value arguments) {
  const bool is_write = !is_read(tool);
  allowance_.spend_call(is_write);
  const bool is_skipped = is_write && options_.dry_run;
  Reply reply{Reply::Type::unknown, {}, "this is a dry run, so it was not called"};
  if (!is_skipped) {
    reply = aborting_on_error([&] { return make_call(tool, arguments); });
  }
  const Values make = arguments.values();
  calls_.push_back(
      make.object({{"tool", make.string(tool)},
                   {"args", arguments},
                   {"error", reply.value || is_skipped ? Value() : make.string(reply.reason)},
                   {"skipped", is_skipped ? make.boolean(true) : Value()}}));
  return reply;
}

Reply Toolbox::make_call(const std::string& tool, Value arguments) {
  if (options_.gate) {
    Reply allowed = options_.gate(tool, arguments);
    if (!allowed.value) {
      return allowed;
    }
    arguments = allowed.value;
  }
  return recording_.call(tool, arguments, [&] {
    return options_.own_tools.contains(tool) ? options_.own_tools.at(tool)(arguments)
           : in_python_.contains(tool)       ? python_->call(tool, arguments)
                                             : servers_->call(tool, arguments);
  });
}

ModelTool Toolbox::describe(const std::string& tool) {
  if (in_python_.contains(tool)) {
    return python_->describe(tool);
  }
  if (options_.own_tools.contains(tool)) {
    return {tool, "", R"({"type":"object"})"};
  }
  const Value listing = servers_->listing(tool);
  return {tool, listing["description"].str(),
          listing["inputSchema"] ? to_json(listing["inputSchema"]) : R"({"type":"object"})"};
}

}  // namespace hame::package
