# How kiln's own code is compiled, and what it depends on.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_path(KILN_FMT_INCLUDE_DIR fmt/core.h REQUIRED PATHS /usr/include /usr/local/include
          NO_CMAKE_FIND_ROOT_PATH)
find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED PATHS /usr/include /usr/local/include
          NO_CMAKE_FIND_ROOT_PATH)

function(kiln_use_xxhash source)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -idirafter${KILN_XXHASH_INCLUDE_DIR})
endfunction()

function(kiln_sanitize target)
  if(KILN_SANITIZERS)
    target_compile_options(${target} PRIVATE -fsanitize=${KILN_SANITIZERS} -fno-sanitize-recover=all
                           -fno-omit-frame-pointer -gline-tables-only)
    target_link_options(${target} PUBLIC -fsanitize=${KILN_SANITIZERS})
  endif()
endfunction()

# Gives one of kiln's own targets the warnings and include paths that they all have.
function(kiln_internal_target target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  if(EMSCRIPTEN)
    # Last, since the folder may hold the desktop's C library too.
    target_compile_options(${target} PRIVATE -idirafter${KILN_FMT_INCLUDE_DIR})
  else()
    target_include_directories(${target} SYSTEM PRIVATE ${KILN_FMT_INCLUDE_DIR}
                               ${KILN_OPENCL_INCLUDE_DIR} ${KILN_GLES_INCLUDE_DIR}
                               ${KILN_EGL_INCLUDE_DIR} ${KILN_SDL_INCLUDE_DIR}
                               ${KILN_STB_INCLUDE_DIR})
  endif()
  target_compile_definitions(${target} PRIVATE KILN_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${KILN_WARNINGS_AS_ERRORS}>:-Werror>)
  # The compiler's threads share nothing, and a module must load into any program.
  get_target_property(type ${target} TYPE)
  if(NOT KILN_SANITIZERS STREQUAL "thread" AND NOT type STREQUAL "MODULE_LIBRARY")
    kiln_sanitize(${target})
  endif()
endfunction()

# The same for the run-time library, which also has users.
function(kiln_library_target target)
  kiln_internal_target(${target})
  kiln_sanitize(${target})
  kiln_precompile(${target} chrono condition_variable coroutine thread)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} INTERFACE cxx_std_20)
endfunction()

# Sets `variable` to the C++ files in and under the given folders. Those in a folder named `native`
# are only for the desktop, and those in one named `browser` only for Emscripten.
function(kiln_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  if(EMSCRIPTEN)
    list(FILTER files EXCLUDE REGEX "/native/[^/]+$")
  else()
    list(FILTER files EXCLUDE REGEX "/browser/(package/)?[^/]+$")
  endif()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
