# shellcheck shell=bash
# Sourced by ./try, ./check and .ci/run, from the top of the repository.

# need_packages NAME...: installs the Debian packages that are missing. On another system, or with
# no way to become root, it only names them, and CMake then says what it cannot find.
need_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's counterparts of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *'ok installed' ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! "${as_root[@]}" true 2>/dev/null; then
    echo "Without root, these cannot be installed: ${missing[*]}" >&2
    return
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# build_thyme release|test: builds that preset of CMakePresets.json.
build_thyme() {
  need_packages g++ cmake ninja-build pkg-config libssl-dev libxxhash-dev libjansson-dev \
    libtommath-dev libpcre2-dev libprotobuf-c-dev libcurl4-openssl-dev libarchive-dev libnghttp2-dev
  cmake --preset "$1" --log-level=WARNING
  cmake --build --preset "$1"
  [[ $1 != release ]] || fetch_wheel_libraries
}

# `thyme wheel` finds these beside build/thyme, and `cmake --install` takes them along.
fetch_wheel_libraries() {
  cmp -s requirements-dev.txt build/pip/requirements.txt && return
  need_packages python3-venv
  python3 -m venv --clear build/pip
  rm -rf build/thyme-python
  build/pip/bin/pip install --quiet --disable-pip-version-check --target build/thyme-python \
    --constraint requirements-dev.txt pyproject-metadata packaging 'tomli; python_version < "3.11"'
  cp requirements-dev.txt build/pip/requirements.txt
}

# Puts pytest, ruff and mypy on PATH.
use_python_tools() {
  if ! cmp -s requirements-dev.txt .venv/requirements.txt; then
    need_packages python3-venv
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
    cp requirements-dev.txt .venv/requirements.txt
  fi
  PATH=$PWD/.venv/bin:$PATH
}

# prepare_tests: all that the tests of ./check need, but the program under test.
prepare_tests() {
  need_packages libcmocka-dev clang llvm libclang-rt-dev lcov git groff-base zsh
  use_python_tools
  build_thyme release # for the case that runs under a limit on memory
}
