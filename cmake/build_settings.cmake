# How kiln's own code is compiled, and what it depends on.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installation, so kilnc finds its parts the same way in both.
set(KILN_BINARY_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(KILN_LIBRARY_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_path(KILN_FMT_INCLUDE_DIR fmt/core.h REQUIRED)
find_path(KILN_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

# Gives one of kiln's own targets the warnings and include paths that they all have.
function(kiln_internal_target target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${KILN_FMT_INCLUDE_DIR}
                             ${KILN_OPENCL_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE KILN_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${KILN_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Sets `variable` to the C++ files in and under the given folders.
function(kiln_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
