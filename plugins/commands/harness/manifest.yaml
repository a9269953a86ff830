schema_version: 1
name: {name}
version: {version}
description: {description}

# What this machine must have:
# environment:
#   python: requirements.txt
#   commands: [g++]
#   gpu: false

# A module gets instructions/MODULE.md, and only the parts that it lists. The modules are setup,
# ideation, implementation, verification, feedback, learning and deployment.
modules:
  implementation:
    skills: [{skills}]  # skills/NAME/SKILL.md
    agents: [{agents}]  # agents/NAME.md
    mcp_servers: [{servers}]  # in mcp.json
    hooks: [{hooks}]  # hooks/NAME/hook.json
