"""Optional features that build on a check: release evidence, scores and agent logs."""
