#!/bin/sh
# Unpacks Debian 12's bubblewrap 0.8, which has no overlay options, into .cache/bubblewrap-0.8.
# Where it cannot be had, the tests that need it are skipped.
set -eu
cache=$(dirname "$0")/../../.cache/bubblewrap-0.8
[ -x "$cache/usr/bin/bwrap" ] && exit
mkdir -p "$cache"
cd "$cache"
if apt-get download -qq bubblewrap=0.8.0-2+deb12u1 2>/dev/null; then
  dpkg-deb --extract bubblewrap_*.deb .
else
  echo "bubblewrap 0.8 cannot be downloaded here, so its tests will be skipped." >&2
fi
