#!/usr/bin/env bash
# usage: node.sh [--no-jspi] PROGRAM.js [ARGUMENT ...]
# Runs a program that `kilnc em++` built in NODE_WITH_JSPI, or else in the Node.js on PATH.
set -euo pipefail

node=${NODE_WITH_JSPI:-node}
flags=()
if [[ ${1:-} == --no-jspi ]]; then
  shift
elif [[ $("$node" --print 'typeof WebAssembly.promising') == undefined ]]; then
  flags=(--experimental-wasm-jspi)
fi

# The program then finds the checkout's package webgpu, wherever it is kept.
NODE_PATH=${NODE_PATH:+$NODE_PATH:}$(dirname "$(readlink -f "$0")")/../../../node_modules \
  exec "$node" "${flags[@]}" "$@"
