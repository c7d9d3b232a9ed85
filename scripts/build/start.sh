# start DENO FOLDER ARGUMENT...: replaces this shell with the bundle in FOLDER.
start() {
  ptc_deno=$1 ptc_main=$2/main.js
  shift 2
  # Deno would preload what this names for Node, such as a debugger's hook, beside the keys.
  unset NODE_OPTIONS
  export DENO_DISABLE_NODE_SHIM=1 DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1
  exec "$ptc_deno" run @FLAGS@ "$ptc_main" "$@"
}
