# shellcheck shell=bash
# Installs what the tests' own Slurm cluster and PostgreSQL server are made of. Source common.sh first.

# Debian starts a package's daemon as it installs it, and at every boot. The tests start private ones.
retire_service() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if [[ -d /run/systemd/system ]]; then
    "${as_root[@]}" systemctl --quiet disable --now "$1"
  else
    "${as_root[@]}" /usr/sbin/invoke-rc.d --quiet "$1" stop &>/dev/null || true # It may never have been started.
    "${as_root[@]}" /usr/sbin/update-rc.d "$1" disable
  fi
}

# need_daemons 'SERVICE...' PACKAGE...: a service that was here before is someone's own, and is left alone.
need_daemons() {
  local service added=() status=0
  for service in $1; do [[ -e /etc/init.d/$service ]] || added+=("$service"); done
  (need_packages "${@:2}") || status=$?
  for service in "${added[@]}"; do
    if [[ -e /etc/init.d/$service ]]; then retire_service "$service"; fi
  done
  return "$status"
}

need_slurm() {
  need_daemons 'munge slurmctld slurmd slurmdbd' \
    munge slurmctld slurmd slurmdbd slurm-client mariadb-server-core mariadb-client-core
}

need_postgres() {
  have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_daemons postgresql postgresql
}
