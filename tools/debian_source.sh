# shellcheck shell=bash disable=SC2154
# Takes upstream releases from Debian's source packages. The script that sources this provides
# `die` and the folder `$cache`.

# private_apt SUITE ARGS: apt-get with sources and lists of its own, on this machine's mirror.
private_apt() {
  local dir=$cache/apt/$1 mirror
  if [[ ! -s $dir/sources.list ]]; then
    # shellcheck disable=SC2016 # apt expands the field
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || die "apt knows no Debian mirror; run apt-get update"
    mkdir -p "$dir/lists/partial"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$dir/sources.list"
  fi
  apt-get -qq -o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir" -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

# debian_source SUITE PACKAGE VERSION FOLDER: downloads the release into the current folder, and
# unpacks it into FOLDER without Debian's patches.
debian_source() {
  private_apt "$1" update
  private_apt "$1" source --only-source --download-only --tar-only "$2"
  compgen -G "$2_$3.orig.tar.*" >/dev/null || die "Debian $1 no longer has $2 $3"
  mkdir -p "$4"
  tar -xf "$2_$3".orig.tar.*[z2] -C "$4" --strip-components=1 --no-same-owner
}
