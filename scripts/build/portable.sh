# ptc, as one file: this header, then a gzipped tar of the Deno runtime and ptc's JavaScript.
# The first run unpacks it into a cache folder. Later runs start no program but the runtime.

# Only a folder of our own is trusted: anyone can plant one under /tmp.
ours() { [ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]; }

# Of several that unpack at once, one wins the link, and each stage is whole before it is linked.
unpack() (
  umask 077
  mkdir -p "$1" 2>/dev/null && ours "$1" || exit 1
  stage=$(mktemp -d "$1/.@ID@.XXXXXX" 2>/dev/null) || exit 1
  trap 'rm -rf "$stage"; exit 1' HUP INT TERM
  # A cleaner of old files may have left a link to nothing.
  if [ -L "$1/@ID@" ] && [ ! -x "$1/@ID@/deno" ]; then rm -f "$1/@ID@"; fi
  if tail -c +@OFFSET@ "$0" | gzip -dc | tar -xmof - -C "$stage" && [ -x "$stage/deno" ]; then
    ln -sn "${stage##*/}" "$1/@ID@" 2>/dev/null && exit 0
  fi
  rm -rf "$stage"
  [ -x "$1/@ID@/deno" ]
)

attempt() {
  ptc_home=$1/@ID@
  if { ours "$1" && [ -x "$ptc_home/deno" ]; } || unpack "$1"; then
    shift
    export DENO_DIR="$ptc_home/cache"
    start "$ptc_home/deno" "$ptc_home" "$@"
  fi
}

attempt "${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/ptc" "$@"
attempt "${TMPDIR:-/tmp}/ptc-$(id -u)" "$@"
echo "error: ptc could not unpack itself" >&2
echo "  fix: set XDG_CACHE_HOME to a folder of yours with 150 MB free that allows executables" >&2
exit 70
