"""What a scan has established, what it suspects, and what it looked at."""

from dataclasses import dataclass, field


@dataclass
class Evidence:
    findings: list[dict[str, str]] = field(default_factory=list)
    leads: list[dict[str, str]] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def add(self, rule: str, evidence: str, *, sure: bool = True) -> None:
        entry = {"rule": rule, "evidence": evidence}
        entries = self.findings if sure else self.leads
        if entry not in entries:
            entries.append(entry)
