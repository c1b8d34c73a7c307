#!/usr/bin/env bash
# Installs the gate and its locked dependencies in the directory $1, apart from the project's.
# The working directory is the pull request's: Python always gets -I, and uv gets --no-config.
set -euo pipefail

version=3.15
target=$1
root=$(cd "$(dirname "$0")/.." && pwd)
lock=$root/runner/requirements.txt

# find_python CONDITION CANDIDATE...: prints the first candidate for which CONDITION is true.
find_python() {
  local candidate script="import ensurepip, ssl, sys; sys.exit(not ($1))"
  for candidate in "${@:2}"; do
    if "$candidate" -I -c "$script" 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# create_venv PYTHON DIRECTORY LOCK
create_venv() {
  local pip
  "$1" -I -m venv --clear --without-pip "$2" || return
  # Running pip from the wheel that Python bundles saves the seconds of installing pip itself.
  pip=$("$1" -I -c '
import ensurepip, pathlib, sysconfig
bundled = pathlib.Path(ensurepip.__file__).with_name("_bundled")
directories = [pathlib.Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled), bundled]
print(next(wheel for directory in directories for wheel in directory.glob("pip-*.whl")))') || return
  "$2/bin/python" -I "$pip/pip" install --quiet --disable-pip-version-check --no-cache-dir \
    --no-compile --no-deps --only-binary :all: --require-hashes --requirement "$3"
}

# uv is pinned by hash, and checks the download against the hash that it contains.
download_python() {
  local python
  python=$(find_python 'sys.version_info >= (3, 11)' python3 python3.{14,13,12,11} \
    "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/bin/python3) &&
    create_venv "$python" "$target-uv" "$root/runner/requirements-uv.txt" >&2 &&
    "$target-uv/bin/uv" python install --quiet --no-config --no-cache --no-bin \
      --install-dir "$target-python" "$version" >&2 &&
    find_python True "$target-python/cpython-$version".*/bin/python3
}

if ! cmp -s "$lock" "$target/requirements.txt"; then
  # A free-threaded build has the ABI flag `t`, and some dependencies have no wheel for it.
  is_supported="sys.version.startswith('$version.') and not sys.abiflags"
  if ! python=$(find_python "$is_supported" python3 "python$version" \
    "${RUNNER_TOOL_CACHE:-}/Python/$version".*/*/bin/python3 || download_python); then
    echo "::error::Scoregate needs Python $version, and could neither find nor download it." \
      "Add actions/setup-python with python-version: \"$version\" and update-environment: false."
    exit 2
  fi
  create_venv "$python" "$target" "$lock"
  cp "$lock" "$target/"
fi

packages=$target/lib/python$version/site-packages
rm -rf "$packages/gate"
cp -RL "$root/gate" "$packages/"
