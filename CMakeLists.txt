cmake_minimum_required(VERSION 3.25)

file(STRINGS include/kiln/version.hpp version REGEX "^#define")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(kiln VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Ordinary C++ functions as kernels on GPUs and CPUs")

include(cmake/kiln_add_kernels.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/subproject.cmake)
  return()
endif()

option(KILN_BUILD_TESTS "Build the tests" ON)
option(KILN_BUILD_EXAMPLES "Build the examples whose libraries are installed" ON)
option(KILN_WARNINGS_AS_ERRORS "Fail on any warning in kiln's own code" OFF)
set(KILN_SANITIZERS "" CACHE STRING "What -fsanitize is given for kiln's own code and its tests")

set(KILN_DESKTOP_BUILD "" CACHE PATH
    "To build the library alone, for another platform: the build folder that has kilnc")

kiln_find_platform(KILN_PLATFORM)
include(GNUInstallDirs)
include(cmake/build_identity.cmake)
include(cmake/build_settings.cmake)
include(cmake/install.cmake)
include(cmake/precompile.cmake)

include(cmake/link_parts.cmake)
if(EMSCRIPTEN)
  include(cmake/browser.cmake)
elseif(KILN_DESKTOP_BUILD)
  include(cmake/other_platform.cmake)
else()
  include(cmake/desktop.cmake)
  include(cmake/packages.cmake)
endif()

add_library(kiln::kiln ALIAS kiln)
set_property(GLOBAL PROPERTY KILN_KILNC ${KILN_BINARY_DIR}/kilnc)

if(EMSCRIPTEN)
  include(cmake/npm_package.cmake)
endif()
if(KILN_BUILD_EXAMPLES AND NOT EMSCRIPTEN)
  add_subdirectory(examples)
endif()
if(KILN_BUILD_EXAMPLES)
  add_subdirectory(examples/gallery)
endif()

if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
