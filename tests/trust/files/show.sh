# Prints all that a command can see of some files. It starts no process, which keeps actions cheap.
show() {
  local file text
  for file; do
    if [[ -d $file ]]; then
      show "$file"/*
    elif [[ -e $file ]]; then
      IFS= read -r -d '' text <"$file" || true
      [[ $file != *.txt ]] || last_source=$text
      [[ ! -x $file ]] || text="(executable) $text"
      echo "${file#bazel-out/*/}: ${text%$'\n'}"
    fi
  done
}
