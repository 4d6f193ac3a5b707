#!/bin/bash
# Stands in for a compiler, an archiver and a linker. It searches for headers as GCC does, and its
# output is all the text that it read.
set -e
quoted=() angled=() inputs=() read_files=() defines= output= depfile=
system=(@HOST@/include1 @HOST@/include2)

add_arguments() {
  local lines
  while (($#)); do
    case $1 in
      @*) mapfile -t lines <"${1#@}" && add_arguments "${lines[@]}" ;;
      -o | rcsD) output=$2 && shift ;;
      -MF) depfile=$2 && shift ;;
      -iquote) quoted+=("$2") && shift ;;
      -isystem) angled+=("$2") && shift ;;
      -I*) angled+=("${1#-I}") ;;
      -D*) defines+=" $1" ;;
      -*) ;;
      *.[coa]) inputs+=("$1") ;;
    esac
    shift
  done
}

expand() {
  local line folder near
  read_files+=("$1")
  while IFS= read -r line; do
    if [[ $line != '#include '* ]]; then
      echo "$line"
      continue
    fi
    near=("${1%/*}" "${quoted[@]}")
    [[ $line != *'>' ]] || near=()
    line=${line#'#include '?} && line=${line%?}
    for folder in "${near[@]}" "${angled[@]}" "${system[@]}" ''; do
      [[ ! -f $folder/$line ]] || break
    done
    expand "${folder#./}${folder:+/}$line"
  done <"$1"
}

add_arguments "$@"
{
  echo "compiler @WORD@$defines"
  for input in "${inputs[@]}"; do expand "$input"; done
} >"$output"
[[ -z $depfile ]] || echo "$output: ${read_files[*]}" >"$depfile"
