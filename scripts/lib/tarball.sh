# shellcheck shell=bash
# The portable tarball. Source common.sh first.

oldest_glibc=2.34

# bundle_simdjson TOOL_PREFIX SYSROOT FOLDER RUNTIME_ARCHIVE
# Debian has it only as a shared library, which takes a dozen symbols from libstdc++ and libgcc_s. Debian's builds of
# those need a newer glibc, and a system may have neither. So the symbols go into a small library beside it.
bundle_simdjson() {
  local compiler=("${1}g++" --sysroot="$2/") runtime=libwattmark-cxx.so library symbols wanted
  library=$(realpath "$("${compiler[@]}" -print-file-name=libsimdjson.so)")
  install -D -m 644 "$library" "$3/$(patchelf --print-soname "$library")"
  library=$(echo "$3"/libsimdjson.so.*)

  symbols=$("${1}nm" --dynamic --undefined-only --format=just-symbols "$library" | grep -E '@(GLIBCXX|CXXABI|GCC)_')
  mapfile -t wanted < <(sed -E 's/(.*)@.*/-Wl,--undefined=\1/' <<<"$symbols")
  "${compiler[@]}" -shared -s -o "$3/$runtime" -Wl,--whole-archive "$4" -Wl,--no-whole-archive \
    -static-libstdc++ -static-libgcc "${wanted[@]}" -Wl,-soname,"$runtime",-z,defs,--gc-sections,--as-needed \
    -Wl,--version-script=<(awk -F@ '{ of[$2] = of[$2] $1 ";" }
      END { for (version in of) print version "{ global: " of[version] (done++ ? "" : " local: *;") " };" }' <<<"$symbols")
  patchelf --replace-needed libstdc++.so.6 "$runtime" --replace-needed libgcc_s.so.1 "$runtime" "$library"
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN' "$library"
}

# check_portable FILE...: fails if one needs a library that is neither glibc nor among them, or a later glibc.
check_portable() {
  local file found newest ours
  ours=$(basename -a "$@")
  for file; do
    found=$(patchelf --print-needed "$file" | grep -vxE 'lib[cm]\.so\.6|ld-linux-.*' | grep -vxF "$ours" || true)
    [[ -z $found ]] || die "${file##*/} needs ${found//$'\n'/, }" "link it statically in packaging/portable/CMakeLists.txt"
    # A name such as GLIBC_ABI_DT_RELR sorts after the numbers, and is refused too.
    newest=$(readelf --version-info --wide "$file" | grep -oP 'Name: GLIBC_\K\S+' | sort -V | tail -n 1)
    [[ $(printf '%s\n' "$newest" "$oldest_glibc" | sort -V | tail -n 1) == "$oldest_glibc" ]] ||
      die "${file##*/} needs glibc $newest for: $(readelf --dyn-syms --wide "$file" | grep -oP "\S+(?=@GLIBC_$newest)" | xargs)" \
        "define it in packaging/portable/old_glibc.cpp"
    if [[ $(readelf --file-header "$file") == *AArch64* ]]; then
      found=$(readelf --program-headers --wide "$file" | awk '$1 == "LOAD" && $NF != "0x10000"')
      [[ -z $found ]] || die "${file##*/} would not load on a kernel with 64 KiB pages: $found"
    fi
  done
}

# add_notices SYSROOT LINK_MAP FOLDER: for each of Debian's archives that the linker took from. Boost's is
# installed already.
add_notices() {
  local archive package
  for archive in $(grep -oP '/\Klib(?!wattmark_|boost_|c_nonshared)[^/ (]+\.a(?=\()' "$2" | sort -u) libsimdjson.so; do
    package=$(dpkg-query --search "$(realpath -s "$(g++ -print-file-name="$archive")")")
    package=${package%%:*}
    install -D -m 644 "$1/usr/share/doc/$package/copyright" "$3/$package/copyright"
    if [[ -n $1 ]]; then awk -v name="$package" '$1 == name || $1 == name ":arm64"' "$1/versions.txt"; else dpkg-query --show "$package"; fi
  done | sort -u >"$3/debian-packages.txt"
  # The notices point to these for the full texts.
  cp -rL /usr/share/common-licenses "$3"
}

# make_tarball BUILD TREE OUTPUT [ARM_SYSROOT]: prints the tarball's path.
make_tarball() {
  local tree=$2 sysroot=${4:-} tools=${4:+aarch64-linux-gnu-} tarball=$3/${2##*/}.tar.gz
  cmake --install "$1" --prefix "$tree" >/dev/null
  "${tools}strip" -o "$tree/bin/wattmark" "$1/wattmark-portable"
  bundle_simdjson "$tools" "$sysroot" "$tree/lib/wattmark" "$1/packaging/portable/libsimdjson_runtime.a"
  add_notices "$sysroot" "$1/wattmark-portable.map" "$tree/share/doc/wattmark/third-party"

  check_portable "$tree/bin/wattmark" "$tree"/lib/wattmark/*
  LD_BIND_NOW=1 ${sysroot:+qemu-aarch64 -L "$sysroot"} "$tree/bin/wattmark" --version >/dev/null ||
    die "the portable binary does not start"
  say "By its symbols' versions, ${tree##*/} needs glibc $oldest_glibc and nothing else"
  tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
    --directory "${tree%/*}" "${tree##*/}" | gzip -n >"$tarball"
  echo "$tarball"
}
