cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Ordinary C++ functions as kernels on GPUs and CPUs")

option(KILN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WARNINGS_AS_ERRORS "Fail on any warning in kiln's own code" OFF)

include(GNUInstallDirs)
include(cmake/build_settings.cmake)

add_subdirectory(src)

if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
