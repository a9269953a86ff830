schema_version: 1
name: probe
version: 0.1.0
description: Has one of each part, and each leaves a mark that a test can look for.
modules:
  implementation:
    skills: [greet]
    agents: [reviewer]
    mcp_servers: [demo]
    hooks: [witness, guard, not-yet]
