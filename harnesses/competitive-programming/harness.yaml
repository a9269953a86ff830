schema_version: 1
name: competitive-programming
version: 0.1.0
description: Timed contests, judged by an official scorer on a list of seeds or by a leaderboard.

modules:
  setup:
    skills: [scorer-cli, contest-preflight, kaggle-cli, hf-model-fetch]
  ideation:
    skills: [heuristic-patterns, task-type-playbooks, olympiad-playbook, contest-economics]
  implementation:
    skills:
      - heuristic-patterns
      - cpp-performance
      - scorer-cli
      - kaggle-cli
      - contest-economics
      - olympiad-playbook
      - task-type-playbooks
      - tabular-modeling
      - cv-protocol
      - ensembling
      - eda-discipline
    agents: [score-auditor, submission-auditor]
    hooks: [require-scorer-run, deny-shell-submit, require-insurance]
  verification:
    skills: [scorer-cli, kaggle-cli, cv-protocol]
    agents: [score-auditor, submission-auditor]
  feedback:
    skills: [heuristic-patterns, contest-economics, ensembling]
