#!/bin/sh
# The WebAssembly build, under node. IMAGE is build/wasm/rvbox.wasm; it keeps no files.
exec node "${0%/*}/wasm.mjs" "$1"
