paths:
  .github/workflows/reusable-*.yml:
    ignore:
      # actionlint does not read `uses: $/...` yet.
      - specifying action "\$/runner" in invalid format
