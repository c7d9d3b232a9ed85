# ptc, as npm installs it. It starts Deno directly: the deno package's own command needs Node.
ptc_home=$(dirname "$(realpath "$0")")
for ptc_modules in "$ptc_home/../../node_modules" "$ptc_home/../../.."; do
  for ptc_found in "$ptc_modules"/deno/deno "$ptc_modules"/@deno/*/deno; do
    if [ -x "$ptc_found" ]; then start "$ptc_found" "$ptc_home" "$@"; fi
  done
done
echo "error: the deno package that ptc runs on is missing" >&2
echo "  fix: install ptc again, without --omit=optional" >&2
exit 70
