# shellcheck shell=bash
# Finds a script's runfiles. Source it with the same lines as under Bazel, then call
#     rlocation WORKSPACE/path/to/file

if [[ ! -d ${RUNFILES_DIR:-} && ! -f ${RUNFILES_MANIFEST_FILE:-} ]]; then
  if [[ -d $0.runfiles ]]; then
    export RUNFILES_DIR=$0.runfiles
  elif [[ -f $0.runfiles_manifest ]]; then
    export RUNFILES_MANIFEST_FILE=$0.runfiles_manifest
  fi
fi

# Prints where the manifest puts the path, or a folder above it.
_runfiles_from_manifest() {
  local line entry name target
  while IFS= read -r line; do
    entry=${line# }
    name=${entry%% *} target=${entry#* }
    if [[ $line == ' '* ]]; then # it has escapes for a space, a line break or a backslash
      name=${name//\\s/ } name=${name//\\n/$'\n'} name=${name//\\b/\\}
      target=${target//\\n/$'\n'} target=${target//\\b/\\}
    fi
    if [[ $1 == "$name" || $1 == "$name"/* ]] && [[ -e $target${1#"$name"} ]]; then
      printf '%s\n' "$target${1#"$name"}"
      return
    fi
  done <"$RUNFILES_MANIFEST_FILE"
}

# Prints the path of a runfile whose first folder is a canonical name.
_runfiles_find() {
  if [[ -n ${RUNFILES_DIR:-} && -e $RUNFILES_DIR/$1 ]]; then
    printf '%s\n' "$RUNFILES_DIR/$1"
  elif [[ -f ${RUNFILES_MANIFEST_FILE:-} ]]; then
    _runfiles_from_manifest "$1"
  elif [[ ! -d ${RUNFILES_DIR:-} ]]; then
    echo "rlocation: neither RUNFILES_DIR nor RUNFILES_MANIFEST_FILE leads to runfiles" >&2
    return 1
  fi
}

# Prints the canonical name of the calling script's repository, which is empty for the main one.
# An argument above 1 asks about a caller further out.
runfiles_current_repository() {
  local script=${BASH_SOURCE[${1:-1}]:-} name=
  local in_runfiles='^.*\.runfiles/([^/]+)/'
  local in_external='(^|/)(bazel-out/[^/]+/bin|bazel-bin)/external/([^/]+)/'
  [[ $script == /* ]] || script=$PWD/$script
  if [[ $script =~ \.runfiles/_main/(\./)*(\.\.|external)/([^/]+)/ ]]; then
    name=${BASH_REMATCH[3]}
  elif [[ $script =~ $in_runfiles ]]; then
    name=${BASH_REMATCH[1]}
  elif [[ $script =~ $in_external ]]; then
    name=${BASH_REMATCH[3]}
  fi
  [[ $name != _main ]] || name=
  printf '%s\n' "$name"
}

# Prints the folder that repository $1 knows as $2, or $2 if the mapping has none.
_runfiles_folder() {
  local mapping source apparent folder
  mapping=$(_runfiles_find _repo_mapping 2>/dev/null) || true
  if [[ -f $mapping ]]; then
    while IFS=, read -r source apparent folder; do
      if [[ $source == "$1" && $apparent == "$2" ]]; then
        printf '%s\n' "$folder"
        return
      fi
    done <"$mapping"
  fi
  printf '%s\n' "$2"
}

# Prints the path of a runfile, or nothing if there is none. An absolute path stays as it is. The
# first folder is a repository as the caller names it, or as the repository $2 does.
rlocation() {
  case $1 in
    /*)
      printf '%s\n' "$1"
      return
      ;;
    ../* | */.. | */../* | ./* | */./* | */. | *//*)
      echo "rlocation: the path '$1' is not normalized" >&2
      return 1
      ;;
  esac
  local folder=${1%%/*}
  _runfiles_find "$(_runfiles_folder "${2-$(runfiles_current_repository 2)}" "$folder")${1#"$folder"}"
}

# Exports the variables by which the programs that this script starts find the same runfiles.
runfiles_export_envvars() {
  local manifest=${RUNFILES_MANIFEST_FILE:-} dir=${RUNFILES_DIR:-}
  if [[ ! -d $dir && -f $manifest && -d ${manifest%[/_]*} ]]; then
    dir=${manifest%[/_]*} # X.runfiles/MANIFEST or X.runfiles_manifest
  fi
  if [[ ! -f $manifest && -f $dir/MANIFEST ]]; then
    manifest=$dir/MANIFEST
  fi
  [[ -d $dir || -f $manifest ]] || return 1
  export RUNFILES_DIR=$dir JAVA_RUNFILES=$dir RUNFILES_MANIFEST_FILE=$manifest
}

export -f _runfiles_from_manifest _runfiles_find _runfiles_folder runfiles_current_repository
export -f rlocation runfiles_export_envvars
