# How kiln's own code is compiled, and what it depends on.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# kiln_need_headers(name header)
#
# kiln uses other libraries by their headers alone, which are the same for all platforms. The folder
# that has one may hold this machine's C library too, so it is linked into a folder of kiln's own.
set(KILN_OTHERS_HEADERS ${PROJECT_BINARY_DIR}/others)
file(MAKE_DIRECTORY ${KILN_OTHERS_HEADERS})
function(kiln_need_headers name header)
  find_path(KILN_${name}_INCLUDE_DIR ${header} REQUIRED PATHS /usr/include /usr/local/include
            NO_CMAKE_FIND_ROOT_PATH)
  string(REGEX MATCH "^[^/]+" top ${header})
  file(CREATE_LINK ${KILN_${name}_INCLUDE_DIR}/${top} ${KILN_OTHERS_HEADERS}/${top} SYMBOLIC)
endfunction()

kiln_need_headers(FMT fmt/core.h)
kiln_need_headers(XXHASH xxhash.h)
if(NOT EMSCRIPTEN)
  kiln_need_headers(OPENCL CL/cl.h)
  kiln_need_headers(GLES GLES3/gl3.h)
  kiln_need_headers(EGL EGL/egl.h)
  kiln_need_headers(KHR KHR/khrplatform.h)
  kiln_need_headers(SDL SDL2/SDL.h)
  kiln_need_headers(STB stb/stb_image_write.h)
endif()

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
  target_include_directories(${target} SYSTEM PRIVATE ${KILN_OTHERS_HEADERS})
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

# Sets `variable` to the C++ files in and under the given folders. Those in a folder named `browser`,
# `linux` or `windows` are only for that system, and those in one named `native` for the last two.
function(kiln_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  if(EMSCRIPTEN)
    set(others "native|linux|windows")
  elseif(WIN32)
    set(others "browser|browser/package|linux")
  else()
    set(others "browser|browser/package|windows")
  endif()
  list(FILTER files EXCLUDE REGEX "/(${others})/[^/]+$")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
