# shellcheck shell=bash
# A bare Debian 12 in a folder, with one user, who may use sudo. Source common.sh first.

user_id=1000

# Nothing of this machine is ever mounted inside, and a system's own mounts exist only in its namespace.
remove_system() { rm -rf --one-file-system "$1"; }

# The system reaches packages as this machine does: by its sources, proxies, name servers and authorities.
copy_network_settings() {
  local file sources
  # shellcheck disable=SC2016
  sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' \
    'Identifier: Packages' 2>/dev/null | grep ' bookworm' | sort -u) && echo "$sources" >"$1/etc/apt/sources.list"
  { apt-config dump 2>/dev/null || true; } | sed -nE '/^Acquire::(https?::|Check-|Retries)/p' >"$1/etc/apt/apt.conf.d/90network"
  for file in /etc/{hosts,resolv.conf,pip.conf,npmrc} /usr/local/share/ca-certificates/*.crt; do
    if [[ -f $file ]]; then install -D -m 644 "$file" "$1$file"; fi
  done
}

# bootstrap FOLDER     DEBIAN_MIRROR replaces debootstrap's own.
bootstrap() {
  need_command debootstrap debootstrap
  say "Making a bare Debian 12 in $1"
  remove_system "$1"
  mkdir -p "$1"
  unshare --mount --pid --fork debootstrap --variant=minbase --include=sudo bookworm "$1" \
    ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null || die "debootstrap failed" "see $1/debootstrap/debootstrap.log"
  chroot "$1" useradd --create-home --shell /bin/bash --uid "$user_id" user
  printf 'Defaults env_keep += "DEBIAN_FRONTEND"\nuser ALL=(ALL) NOPASSWD: ALL\n' >"$1/etc/sudoers.d/user"
  # No package may start its daemon: the ports are this machine's.
  printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d" && chmod +x "$1/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/throwaway"
  rm -f "$1"/var/cache/apt/archives/*.deb
  copy_network_settings "$1"
  as_user "$1" sudo apt-get -qq update
}

# new_system FOLDER: a copy of the pristine system beside it, which is made once.
new_system() {
  local pristine=${1%/*}/pristine
  [[ -f $pristine.done ]] || { bootstrap "$pristine" && touch "$pristine.done"; }
  remove_system "$1"
  cp -a --reflink=auto "$pristine" "$1"
}

# as_user FOLDER COMMAND...: in the user's home. Its processes end with it. With offline=true it has only loopback.
as_user() {
  local name namespaces=(--mount --ipc --pid --kill-child)
  local variables=(HOME=/home/user USER=user LOGNAME=user LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin
    DEBIAN_FRONTEND=noninteractive)
  [[ ${offline:-} != true ]] || namespaces+=(--net)
  for name in $(compgen -e); do
    case ${name^^} in
      HF_HUB_* | HF_ENDPOINT | HTTP_PROXY | HTTPS_PROXY | NO_PROXY | PIP_*INDEX_URL | PIP_*TIMEOUT | NPM_CONFIG_REGISTRY | \
        CMAKE_BUILD_PARALLEL_LEVEL) variables+=("$name=${!name}") ;;
      SSL_CERT_FILE | PIP_CERT | REQUESTS_CA_BUNDLE | CURL_CA_BUNDLE | NODE_EXTRA_CA_CERTS)
        variables+=("$name=/etc/ssl/certs/ca-certificates.crt") ;;
    esac
  done
  # This shell stays as the first process, to reap orphans.
  # shellcheck disable=SC2016
  env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin unshare "${namespaces[@]}" bash -ec '
    system=$1 id=$2 offline=$3 && shift 3
    mount --bind "$system" "$system"
    mount -t proc proc "$system/proc"
    mount -t sysfs -o ro sysfs "$system/sys"
    mount -t tmpfs tmpfs "$system/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$system/dev/pts"
    [[ $offline != true ]] || ip link set lo up
    variables=()
    while [[ $1 != -- ]]; do variables+=("$1") && shift; done
    env "${variables[@]}" unshare --root="$system" --wd=/home/user --setgid="$id" --setuid="$id" "${@:2}"
    exit' - "$1" "$user_id" "${offline:-}" "${variables[@]}" -- "${@:2}"
}
