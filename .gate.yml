toolchain:
  setup: python -m pip install --quiet --editable '.[dev]' && make tools
  typecheck: mypy
  lint: [ruff check ., ruff format --check .]
  test: python -m pytest -q -n auto --dist worksteal
rules:
  # The cases are bad pull requests on purpose.
  risky-code: {ignore: [tests/cases/]}
  todo-added: {ignore: [tests/cases/]}
