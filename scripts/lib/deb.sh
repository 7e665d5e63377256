# shellcheck shell=bash
# The Debian package. Source common.sh first.

# DEBFULLNAME and DEBEMAIL name the maintainer, as for Debian's own tools. Else it is the last commit's author.
maintainer() {
  if [[ -n ${DEBFULLNAME:-} && -n ${DEBEMAIL:-} ]]; then echo "$DEBFULLNAME <$DEBEMAIL>" && return; fi
  git -C "${root:?}" log -1 --format='%an <%ae>' 2>/dev/null ||
    die "the package needs a maintainer, and this is not a git checkout" "set DEBFULLNAME and DEBEMAIL"
}

# make_deb BUILD SCRATCH VERSION OUTPUT: prints the package's path.
make_deb() {
  local tree=$2/debian/wattmark version=$3 who architecture
  local docs=$tree/usr/share/doc/wattmark
  who=$(maintainer)
  architecture=$(dpkg --print-architecture)
  DESTDIR=$tree cmake --install "$1" --prefix /usr >/dev/null
  strip --remove-section=.comment "$tree/usr/bin/wattmark"

  mv "$tree"/usr/share/zsh/{site-functions,vendor-completions}
  ln -sf ../../common-licenses/Apache-2.0 "$docs/LICENSE" # The README links to it.
  install -m 644 "$root/packaging/debian/copyright" "$docs"
  install -D -m 644 "$root/packaging/debian/lintian-overrides" "$tree/usr/share/lintian/overrides/wattmark"
  printf 'wattmark (%s) stable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' "$version" "$version" "$who" \
    "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >"$2/debian/changelog"
  gzip -9n <"$2/debian/changelog" >"$docs/changelog.gz"
  gzip -9n "$tree"/usr/share/man/man1/*

  mkdir "$tree/DEBIAN"
  { printf 'Maintainer: %s\n' "$who" && cat "$root/packaging/debian/control"; } >"$2/debian/control"
  (cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  (cd "$2" && dpkg-shlibdeps "$tree/usr/bin/wattmark" && dpkg-gencontrol -P"$tree") >&2
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$4" >/dev/null
  echo "$4/wattmark_${version}_$architecture.deb"
}
