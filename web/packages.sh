#!/usr/bin/env bash
# Brings node_modules in line with the lock file. With --dev, the linters are installed too.
set -euo pipefail
cd "$(dirname "$0")"

# A build and a lint that start together would delete each other's packages.
exec 9<package-lock.json
flock 9

installed=node_modules/.installed-lock.json
if [[ ${1:-} == --dev ]]; then
  scope=--include=dev witness=node_modules/.bin/eslint
else
  scope=--omit=dev witness=node_modules/.bin/esbuild
fi
if cmp -s package-lock.json "$installed" && [[ -x $witness ]]; then exit; fi

echo "==> Installing the dashboard's packages into web/node_modules with npm" >&2
npm ci "$scope" --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error >&2
cp package-lock.json "$installed"
