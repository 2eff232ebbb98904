# The run-time library alone, for another system, processor or C++ library than kilnc's own. A desktop
# build supplies kilnc and the builtins, and takes the result into lib/kiln/PLATFORM, where kilnc
# seeks it.

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(KILN_BINARY_DIR ${KILN_DESKTOP_BUILD}/${CMAKE_INSTALL_BINDIR})
set(platform_dir ${CMAKE_INSTALL_LIBDIR}/kiln/${KILN_PLATFORM})
set(KILN_BUILTINS_SOURCE ${KILN_DESKTOP_BUILD}/src/builtins/library_bytes.cpp)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Debian's SDL has a configuration for each platform, and one that says next to nothing suits all.
file(CONFIGURE OUTPUT any_platform/SDL2/_real_SDL_config.h CONTENT "#pragma once
#define HAVE_STDINT_H 1
#define STDC_HEADERS 1
#define SDL_DISABLE_IMMINTRIN_H 1
")

if(WIN32) # OpenCL's headers and SDL's include this one, and MinGW's clashes with Clang's own.
  file(CONFIGURE OUTPUT any_platform/intrin.h CONTENT "#include <emmintrin.h>\n")
endif()

kiln_sources(compiler_sources src/os src/support src/ir src/image src/passes src/targets)
kiln_compiler_identity()
include(cmake/library.cmake)
kiln_add_library(${KILN_DESKTOP_BUILD}/${platform_dir} ${compiler_sources} src/builtins/helpers.cpp
                 src/builtins/library.cpp src/builtins/link.cpp src/builtins/link_builtins.cpp
                 ${KILN_BUILTINS_SOURCE} compiler_identity.cpp)
target_include_directories(kiln SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/any_platform)
if(WIN32)
  # std::future shares thread_local variables with libstdc++, and GCC emulates those.
  set_source_files_properties(src/runtime/launches/native/warm_up.cpp PROPERTIES COMPILE_OPTIONS
                              -femulated-tls)
endif()

separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
if(CMAKE_CXX_COMPILER_TARGET)
  list(APPEND flags --target=${CMAKE_CXX_COMPILER_TARGET})
endif()
kiln_link_parts(${CMAKE_CXX_COMPILER} ${KILN_DESKTOP_BUILD}/${platform_dir} ${platform_dir} ${flags}
                ${CMAKE_CXX_COMPILE_OPTIONS_PIC})

add_custom_target(kiln_toolchain)
add_dependencies(kiln_toolchain kiln)

install(TARGETS kiln EXPORT kiln-${KILN_PLATFORM}-targets ARCHIVE DESTINATION ${platform_dir})
kiln_install_package(kiln-${KILN_PLATFORM}-targets)
