// A package's procedure, as one MCP tool.
#pragma once

#include <hame/run/run.hpp>

namespace hame::package {

// Its entry for `tools/list`.
Value listing_as_tool(const Services& services, const Package& package);

// Throws what would stop every run: a failed verification, or a tool that is not bound.
void expect_runnable(const Services& services, const Package& package, const std::string& path,
                     RunOptions options);

// A handoff is a result, with the state from which the caller can go on. A failure is thrown.
Value run_as_tool(const Services& services, const std::string& path, RunOptions options,
                  Value arguments);

}  // namespace hame::package
