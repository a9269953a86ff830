schema_version: 1
name: predictive-modelling
version: 0.1.0
description: Builds predictive models on sound folds, keeps held-back rows out of all fitting, and voids an attempt that leaks.

environment:
  commands: [python3]

modules:
  setup:
    skills: [cv-protocol, eda-discipline, leakage-scan]
  ideation:
    skills: [task-type-playbooks, tabular-modeling, ensembling]
  implementation:
    skills: [cv-protocol, tabular-modeling, task-type-playbooks, eda-discipline, ensembling, leakage-scan]
    agents: [leakage-auditor]
    hooks: [deny-web-tools, deny-shell-fetch]
  verification:
    skills: [leakage-scan, cv-protocol]
    agents: [leakage-auditor]
    hooks: [deny-web-tools, deny-shell-fetch]
  feedback:
    skills: [cv-protocol, ensembling]
