#!/bin/sh
# ptc, as one file: this header, then a gzipped tar of the Deno runtime and ptc's JavaScript.
# The first run unpacks it into a cache folder. Later runs start no program but the runtime.
start() {
  ptc_home=$1
  shift
  export DENO_DISABLE_NODE_SHIM=1 DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1
  export DENO_DIR="$ptc_home/cache" DENO_TLS_CA_STORE="${DENO_TLS_CA_STORE:-system,mozilla}"
  exec "$ptc_home/deno" run --no-config --no-lock --no-npm --no-remote --no-prompt \
    --unstable-worker-options -A "$ptc_home/main.js" "$@"
}

# Only a folder of our own is trusted: anyone can plant one under /tmp.
ours() { [ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]; }

unpack() (
  umask 077
  mkdir -p "$1" 2>/dev/null && ours "$1" && stage=$(mktemp -d "$1/.unpack.XXXXXX" 2>/dev/null) ||
    exit 1
  # Of several that unpack at once, one wins the link; each stage is whole before it is linked.
  tail -c +@OFFSET@ "$0" | gzip -dc | tar -xof - -C "$stage" && [ -x "$stage/deno" ] &&
    ln -sn "${stage##*/}" "$1/@ID@" 2>/dev/null || rm -rf "$stage"
  [ -x "$1/@ID@/deno" ]
)

ptc_cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/ptc
ours "$ptc_cache" && [ -x "$ptc_cache/@ID@/deno" ] && start "$ptc_cache/@ID@" "$@"
for ptc_cache in "$ptc_cache" "${TMPDIR:-/tmp}/ptc-$(id -u)"; do
  if ours "$ptc_cache" && [ -x "$ptc_cache/@ID@/deno" ] || unpack "$ptc_cache"; then
    start "$ptc_cache/@ID@" "$@"
  fi
done
echo "error: ptc could not unpack itself" >&2
echo "  fix: set XDG_CACHE_HOME to a folder of yours with 150 MB free that allows executables" >&2
exit 70
