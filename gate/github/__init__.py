"""The GitHub Actions integration: events, the API client, waivers, approvals and publishing."""
