#!/usr/bin/env bash
# For use_bash_launcher: starts a script with the functions of the runfiles library at hand.

library=bazel_tools/tools/bash/runfiles/runfiles.bash
if [[ ! -f ${RUNFILES_DIR-}/$library && ! -f ${RUNFILES_MANIFEST_FILE-} ]]; then
  for program in "$0" "$0.exe"; do
    [[ ! -d $program.runfiles ]] || export RUNFILES_DIR=$program.runfiles
    [[ ! -f $program.runfiles_manifest ]] || export RUNFILES_MANIFEST_FILE=$program.runfiles_manifest
  done
fi

found=${RUNFILES_DIR-}/$library
if [[ ! -f $found && -f ${RUNFILES_MANIFEST_FILE-} ]]; then
  while read -r name path; do
    [[ $name != "$library" ]] || found=$path
  done <"$RUNFILES_MANIFEST_FILE"
fi
if [[ ! -f $found ]]; then
  echo "$0: cannot find its runfiles" >&2
  exit 1
fi

# shellcheck source=/dev/null
source "$found"
runfiles_export_envvars
exec "$(rlocation %script%)" "$@"
