#!/usr/bin/env bash
# Installs the toolchains that the tests run into .tools, without root. A step that is done is not
# repeated, and one whose package manager is missing is left out: the tests report what is missing.
# With --slow, it also installs the JVM and .NET toolchains, which only `make test-slow` uses.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
option=${1-}
mkdir -p "$tools"

# Usage: install MANAGER DIRECTORY PACKAGE...
install() {
  local manager=$1 directory=$tools/$2 program
  shift 2
  [[ $(cat "$directory/packages.txt" 2>/dev/null) != "$*" ]] || return 0
  program=$(command -v "$manager") || true
  [[ $manager != conda ]] || program=$(command -v micromamba || command -v conda) || true
  if [[ ! $program ]]; then
    echo "Not installing $*: $manager is not on PATH." >&2
    return
  fi
  "install_with_${manager%-get}" "$program" "$directory" "$@"
  echo "$*" >"$directory/packages.txt"
}

install_with_conda() {
  rm -rf "$2"
  "$1" create --yes --quiet --prefix "$2" --override-channels --channel conda-forge "${@:3}"
}

install_with_npm() {
  "$1" install --silent --no-audit --no-fund --prefix "$2" "${@:3}"
}

# Only architecture-independent packages are extracted: their interpreters come from conda.
install_with_apt() {
  local apt=$2-apt
  rm -rf "$apt"
  mkdir -p "$apt"/{lists,archives}/partial
  # With an empty status file, apt also downloads the dependencies that the system already has.
  touch "$apt/status"
  local options=(-qq -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  "$1" "${options[@]}" update
  "$1" "${options[@]}" install --download-only --no-install-recommends "${@:3}"
  for archive in "$apt"/archives/*_all.deb; do
    dpkg-deb --extract "$archive" "$2"
  done
  rm -rf "$apt"
}

conda_packages=(go-nocgo)
command -v cargo-clippy >/dev/null || conda_packages+=(rust)
command -v npm >/dev/null || conda_packages+=(nodejs)
# A version manager's shim exists even if its version is not active.
(cd / && python3.14 -V) &>/dev/null || conda_packages+=(python=3.14)
command -v git-lfs >/dev/null || conda_packages+=(git-lfs)
command -v ctest >/dev/null || conda_packages+=(cmake)

install_conda_environments() {
  install conda conda "${conda_packages[@]}"
  # A separate environment keeps the version of ICU that PHP pins from constraining the others.
  install conda runners ruby php
  [[ $option != --slow ]] || install conda jvm-dotnet gradle maven dotnet-sdk
}

install_debian_packages() {
  # Debian's Maven repository lets Maven and Gradle run offline.
  [[ $option != --slow ]] ||
    install apt-get debian-java junit4 libsurefire-java libmaven-{compiler,resources}-plugin-java
  install apt-get debian phpunit rubocop ruby-minitest ruby-rspec
  # A library of RuboCop looks here for its data if it is not installed under /usr.
  [[ ! -d $tools/debian/usr/lib/ruby ]] ||
    ln -sfn ../../share/ruby-unicode-display-width "$tools/debian/usr/lib/ruby/data"
}

# The steps run concurrently, because each spends much of its time waiting for a registry.
step_pids=()
start_step() {
  "$@" &
  step_pids+=($!)
}

start_step install_debian_packages
if command -v npm >/dev/null; then
  start_step install_conda_environments
else
  install_conda_environments
  PATH=$PATH:$tools/conda/bin
fi
# Each sandbox of a test copies the libraries, so the large programs are installed apart.
start_step install npm npm-libraries jest mocha vitest
start_step install npm npm-vite6 vite@6 vitest@3
start_step install npm npm-programs @biomejs/biome bun eslint oxlint pnpm prettier pyright turbo \
  typescript

exit_code=0
for pid in "${step_pids[@]}"; do
  wait "$pid" || exit_code=$?
done
exit "$exit_code"
