"""Converts findings to a `CheckResult`: fingerprints, waivers, points, verdict and redaction."""
