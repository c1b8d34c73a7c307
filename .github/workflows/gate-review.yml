# On a fork's pull request, a review's token is read-only. This run triggers gate-follow-up.yml.
name: Gate review

on: pull_request_review

permissions: {}

jobs:
  relay:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo "Gate follow-up looks at this review."
