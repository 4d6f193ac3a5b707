#!/bin/bash
# collect_coverage.sh PYTHON TEST...: runs the test, and if it passes writes COVERAGE_OUTPUT_FILE.

tools=${0%/*} python=$1
shift
export GCOV_PREFIX="$COVERAGE_DIR"
export LLVM_PROFILE_FILE="${LLVM_PROFILE_FILE:-$COVERAGE_DIR/%p-%m.profraw}"
export THYME_MEASURE_PYTHON="$tools/measure_python.py"

# A test that runs out of time gets this signal too, and may take a moment to end.
trap : TERM
"$@" || exit

if ! command -v "$python" >/dev/null; then
  echo "-- Collecting coverage needs $python on the PATH of the test --" >&2
  exit 1
fi
exec "$python" -BEs "$tools/collect_coverage.py"
