# shellcheck shell=bash disable=SC2154,SC2034 # It shares variables with ../setup.sh and the scripts.
# The part of ../setup.sh that is for browsers: Emscripten, Node.js and its packages.

browser_advice="Emscripten 4.0.9, and Node.js 20 or later. Put em++, node and npm on PATH, or $how_to_get_conda."
emscripten_folder=emscripten-4.0.9

# Puts em++ and emcmake on PATH. Fails, with nothing said, if they cannot be had.
need_emscripten() {
  local tools=$kiln_tools/$emscripten_folder
  # Emscripten's package pins a Binaryen that is too old to link with -O2.
  if need_conda_packages $emscripten_folder emscripten=4.0.9 &&
    need_conda_packages binaryen-121 binaryen=121; then
    # Not its bin/, which has another Clang, Python and linker.
    export PATH=$tools/lib/$emscripten_folder:$PATH
    export EM_BINARYEN_ROOT=$kiln_tools/binaryen-121 EMSDK_PYTHON=$tools/bin/python3
  fi
  command -v em++ >/dev/null
}

has_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'
}

install_node_packages() {
  local installed=$kiln_root/node_modules/.installed-lock.json
  if cmp --silent "$kiln_root/package-lock.json" "$installed"; then return; fi
  say "installing the packages of package.json"
  quietly npm ci --prefix "$kiln_root" --prefer-offline --ignore-scripts --no-audit --no-fund
  cp "$kiln_root/package-lock.json" "$installed"
}

# Fails, with nothing said, if Node.js cannot be had. Debian 12's is too old for Playwright.
need_node() {
  if ! has_node; then
    need_conda_packages nodejs-22 nodejs=22 || return 1
    export PATH=$kiln_tools/nodejs-22/bin:$PATH
  fi
  with_lock "$kiln_build/npm.lock" install_node_packages || exit
}

# need_browser [OPTION...]: what run.mjs needs, given those options.
need_browser() {
  need_node || fail "running in a browser needs $browser_advice"
  case " $* " in
    *" --firefox "*)
      [[ -n ${FIREFOX:-} ]] || need_packages firefox-esr
      need_packages xvfb xauth libvulkan1 mesa-vulkan-drivers libegl1 libgl1-mesa-dri
      ;;
    *" --webkit "*)
      [[ -n ${WEBKIT:-} ]] || need_packages webkit2gtk-driver
      need_packages xvfb xauth libegl1 libgles2 libgl1-mesa-dri
      ;;
    *) [[ -n ${CHROMIUM:-} ]] || need_packages chromium ;;
  esac
}

jspi_node_advice="Node.js 24 or later. Put it on PATH, or $how_to_get_conda."

# Sets NODE_WITH_JSPI to a Node.js in which a program can block. Fails, with nothing said, if there is none.
need_node_with_jspi() {
  need_node || return
  if node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)'; then
    NODE_WITH_JSPI=$(command -v node)
  else
    need_conda_packages nodejs-24 nodejs=24 || return
    NODE_WITH_JSPI=$kiln_tools/nodejs-24/bin/node
  fi
  export NODE_WITH_JSPI
}

# For a machine with no GPU. The package webgpu refuses Debian 12's lavapipe, so this adds a later one.
need_webgpu_for_node() {
  need_packages libvulkan1
  if need_later_mesa; then export VK_ADD_DRIVER_FILES=$KILN_LATER_MESA; fi
}

# leave_out WHAT: for want of Emscripten or Node.js. CI may leave nothing out.
leave_out() {
  [[ ${CI:-} != true ]] || fail "checking $1 needs $browser_advice"
  say "leaving out $1, for want of $browser_advice"
}

# Makes build/npm, after `build kiln_toolchain`.
build_npm_package() {
  need_packages python3 zopfli
  build_for_browser kiln_npm "$@"
}

# build_for_browser TARGET [OPTION=VALUE...]: after `build kiln_toolchain`, which makes kilnc.
build_for_browser() { build_in "$kiln_browser_build" "$@"; }
