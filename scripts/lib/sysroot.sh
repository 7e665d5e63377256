# shellcheck shell=bash
# Debian's arm64 libraries, unpacked into a folder. Source common.sh first.

sysroot=${cache:?}/sysroot-arm64

# need_sysroot PACKAGE...
# Installing them instead would add an architecture to the machine, and upgrade its own libraries to match.
need_sysroot() {
  [[ -f $sysroot/packages.txt && $(<"$sysroot/packages.txt") == "$*" ]] && return
  say "Downloading Debian's arm64 packages (about 70 MB) and unpacking them into $sysroot"
  local state=$sysroot/apt archive link
  rm -rf "$sysroot"
  mkdir -p "$state"/{lists,archives}/partial "$state/none"
  touch "$state/status"
  # Of the machine's settings, the hooks are for its own packages: some empty its cache.
  printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} APT::Architectures >"$state/apt.conf"
  local apt=(apt-get -qq -c "$state/apt.conf" -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update >&2 || say "apt-get update failed; trying with the package lists at hand"
  "${apt[@]}" install -y --download-only --no-install-recommends "$@" >&2 ||
    die "apt-get could not download the arm64 packages" "see its message above; this needs Debian 12's sources"

  for archive in "$state"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$sysroot"
    dpkg-deb --show "$archive"
  done >"$sysroot/versions.txt"
  find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
  done
  rm -rf "$state"
  echo "$*" >"$sysroot/packages.txt"
}
