"""The tool registry, the gate, approvals and the executor."""
