# kiln inside another project, by add_subdirectory or FetchContent.
#
# It is built apart, as if alone. So the project's compiler, flags and build type cannot break it or
# slow it, and a project for another platform gets the kilnc that must run on this machine.

include(ExternalProject)

set(KILN_CMAKE_ARGS "" CACHE STRING "More arguments for configuring kiln, such as -DKILN_MPI=OFF")
set(desktop ${PROJECT_BINARY_DIR}/build)
set(kilnc ${desktop}/bin/kilnc)

# kiln_build_apart(target folder product... CMAKE_ARGS argument...)
function(kiln_build_apart target folder)
  ExternalProject_Add(
    ${target}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${folder}
    BUILD_BYPRODUCTS ${ARGN} -DCMAKE_INSTALL_BINDIR=bin -DCMAKE_INSTALL_LIBDIR=lib
                     -DKILN_BUILD_TESTS=OFF -DKILN_BUILD_EXAMPLES=OFF ${KILN_CMAKE_ARGS}
    CMAKE_CACHE_ARGS "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
    BUILD_ALWAYS ON
    INSTALL_COMMAND ""
    USES_TERMINAL_BUILD ON)
endfunction()

kiln_find_clang()
kiln_build_apart(kiln_desktop ${desktop} ${kilnc} ${desktop}/lib/libkiln.a
                 CMAKE_ARGS -DCMAKE_CXX_COMPILER=${KILN_CLANG} -DCMAKE_BUILD_TYPE=Release
                            -DCMAKE_CXX_FLAGS_RELEASE=-O2)
add_custom_target(kiln_toolchain)
add_dependencies(kiln_toolchain kiln_desktop)

add_library(kiln::kiln STATIC IMPORTED GLOBAL)
add_dependencies(kiln::kiln kiln_toolchain)
target_include_directories(kiln::kiln INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(kiln::kiln INTERFACE cxx_std_20)

if(EMSCRIPTEN)
  set(library ${desktop}/lib/kiln/browser/libkiln.a)
  kiln_build_apart(kiln_browser ${desktop}/browser ${library}
                   CMAKE_ARGS -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}
                              -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_CXX_FLAGS_MINSIZEREL=-Oz)
  add_dependencies(kiln_browser kiln_desktop)
  add_dependencies(kiln_toolchain kiln_browser)
  target_compile_options(kiln::kiln INTERFACE -fwasm-exceptions)
  target_link_options(kiln::kiln INTERFACE -fwasm-exceptions)
else()
  set(library ${desktop}/lib/libkiln.a)
  kiln_find_platform(platform)
  if(CMAKE_CROSSCOMPILING OR platform MATCHES "libc\\+\\+")
    string(REGEX MATCH "arm64|windows" toolchain ${platform})
    if(CMAKE_CROSSCOMPILING)
      set(options -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/toolchains/${toolchain}.cmake)
    else()
      set(options -DCMAKE_CXX_COMPILER=${KILN_CLANG} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -stdlib=libc++")
    endif()
    set(library ${desktop}/lib/kiln/${platform}/libkiln.a)
    kiln_build_apart(kiln_other_platform ${desktop}/${platform} ${library}
                     CMAKE_ARGS ${options} -DKILN_DESKTOP_BUILD=${desktop} -DCMAKE_BUILD_TYPE=Release
                                -DCMAKE_CXX_FLAGS_RELEASE=-O2)
    add_dependencies(kiln_other_platform kiln_desktop)
    add_dependencies(kiln_toolchain kiln_other_platform)
  endif()
  target_link_libraries(kiln::kiln INTERFACE -pthread ${CMAKE_DL_LIBS})
  # kilnc links its library and MPI's into a program that needs them.
  add_library(kiln::mpi ALIAS kiln::kiln)
endif()

set_property(TARGET kiln::kiln PROPERTY IMPORTED_LOCATION ${library})
set_property(GLOBAL PROPERTY KILN_KILNC ${kilnc})
