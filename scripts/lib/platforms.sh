# shellcheck shell=bash disable=SC2154,SC2034 # It shares variables with setup.sh and the scripts.
# The platforms that this machine builds for besides its own: arm64, windows and libc++.

if [[ $(uname -m) == aarch64 ]]; then other_platforms=(); else other_platforms=(arm64 windows); fi
libcxx_root=$kiln_tools/libcxx-22

# Debian's libc++ 22 would push out the older one that other programs need, so it is only unpacked.
unpack_libcxx() {
  [[ ! -f $libcxx_root/.complete ]] || return 0
  say "unpacking libc++ in $libcxx_root"
  rm -rf "$libcxx_root"
  mkdir -p "$libcxx_root"
  (cd "$libcxx_root" && quietly apt-get download libc++-22-dev libc++abi-22-dev)
  for package in "$libcxx_root"/*.deb; do dpkg --extract "$package" "$libcxx_root"; done
  touch "$libcxx_root/.complete"
}

# use_platform NAME: installs what building for it needs. Sets platform_flags for the compiler, and
# platform_options for CMake.
use_platform() {
  case $1 in
    arm64)
      need_packages g++-aarch64-linux-gnu
      platform_flags=(--target=aarch64-linux-gnu -fuse-ld=lld)
      ;;
    windows)
      need_packages g++-mingw-w64-x86-64-posix
      platform_flags=(--target=x86_64-w64-mingw32)
      ;;
    libc++)
      with_lock "$kiln_cache/apt.lock" unpack_libcxx
      local llvm=$libcxx_root/usr/lib/llvm-22
      platform_flags=(-stdlib=libc++ "-stdlib++-isystem$llvm/include/c++/v1" "-L$llvm/lib" -static-libstdc++
        -Qunused-arguments)
      platform_options=("CMAKE_CXX_FLAGS=${platform_flags[*]}")
      return
      ;;
  esac
  platform_options=("CMAKE_TOOLCHAIN_FILE=$kiln_root/cmake/toolchains/$1.cmake")
}

# build_for NAME TARGET [OPTION=VALUE...]: after `build kiln_toolchain`, which makes kilnc.
build_for() {
  use_platform "$1"
  build_in "$kiln_build/$1" "${@:2}" "${platform_options[@]}" "KILN_DESKTOP_BUILD=$kiln_build" \
    KILN_BUILD_EXAMPLES=OFF ${KILN_WGPU_ROOT:+"KILN_WGPU_ROOT=$KILN_WGPU_ROOT"}
}

make_wine_prefix() {
  [[ ! -f $WINEPREFIX/.complete ]] || return 0
  say "setting Wine up in $WINEPREFIX"
  quietly wineboot --init
  touch "$WINEPREFIX/.complete"
}

# need_emulator NAME: sets `emulator` to the words that go before a program for it.
# shellcheck disable=SC2034  # The callers use it.
need_emulator() {
  emulator=()
  if [[ $1 == arm64 ]]; then
    need_packages qemu-user
    emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  elif [[ $1 == windows ]]; then
    need_packages wine wine64
    export WINEPREFIX=${WINEPREFIX:-$kiln_tools/wine} WINEDEBUG=${WINEDEBUG:--all}
    # It then offers to install neither .NET nor a browser, and opens no window for a crash.
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
    with_lock "$kiln_cache/wine.lock" make_wine_prefix
    emulator=(wine)
  fi
}
