if(KILN_DESKTOP_BUILD)
  include(googletest_from_source.cmake)
  kiln_need_headers(GLM glm/glm.hpp)
  kiln_need_headers(EIGEN eigen3/Eigen/Dense)
else()
  find_package(GTest REQUIRED)
endif()

function(kiln_test_target target)
  kiln_internal_target(${target})
  kiln_sanitize(${target})
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(count GREATER 3)
    kiln_precompile(${target} chrono complex coroutine filesystem numeric random thread gmock/gmock.h)
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
endfunction()

# A GoogleTest program, which scripts/test finds in the build tree's tests/bin.
function(kiln_add_test target)
  add_executable(${target} ${ARGN} ${PROJECT_SOURCE_DIR}/tests/support/no_disk_cache.cpp)
  kiln_test_target(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# The same for tests of code that is elsewhere. They take longer to optimise than to run.
function(kiln_add_unoptimized_test target)
  kiln_add_test(${target} ${ARGN})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

if(KILN_SANITIZERS STREQUAL "thread")
  kiln_sources(threaded_sources runtime)
  list(FILTER threaded_sources EXCLUDE REGEX "/heap_test.cpp$") # TSan's operator new cannot be replaced.
  kiln_add_unoptimized_test(kiln_threaded_tests ${threaded_sources})
  kiln_add_kernels(kiln_threaded_tests)
  return()
endif()

# Kernels in C++, on each back end.
kiln_sources(conformance_sources conformance)
kiln_add_test(kiln_conformance_tests ${conformance_sources})
kiln_add_kernels(kiln_conformance_tests)

# The maths tests hold kernels to the bounds in the manual. The program carries its text and MPFR
# within it, so that it can be copied to a machine with a GPU.
set(maths_manual ${PROJECT_SOURCE_DIR}/docs/maths.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${maths_manual})
file(READ ${maths_manual} maths_manual_text)
file(CONFIGURE OUTPUT generated/maths_manual.inc CONTENT "R\"manual(@maths_manual_text@)manual\"\n" @ONLY)
target_include_directories(kiln_conformance_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

if(KILN_DESKTOP_BUILD AND NOT EMSCRIPTEN)
  if(KILN_PLATFORM STREQUAL "linux-arm64")
    add_subdirectory(backends)
  endif()
  return() # The rest would show nothing new of another desktop.
endif()

# In the same program, the tests of the host's side. Their kernels show that -O0 works too.
kiln_sources(runtime_sources presenter runtime)
add_library(kiln_runtime_tests OBJECT ${runtime_sources})
kiln_test_target(kiln_runtime_tests)
kiln_add_kernels(kiln_runtime_tests)
target_compile_options(kiln_runtime_tests PRIVATE -O0)
target_link_libraries(kiln_conformance_tests PRIVATE kiln_runtime_tests)

if(NOT KILN_SANITIZERS)
  add_subdirectory(pages)
endif()
add_subdirectory(webgpu)

if(EMSCRIPTEN)
  file(GLOB libraries CONFIGURE_DEPENDS presenter/browser/*.js runtime/browser/*.js)
  set_property(TARGET kiln_conformance_tests APPEND PROPERTY LINK_DEPENDS ${libraries})
  list(TRANSFORM libraries PREPEND --js-library=)
  target_link_options(kiln_conformance_tests PRIVATE ${libraries})
  return() # The rest needs MPFR, a compiler or a shell.
endif()

find_library(KILN_MPFR libmpfr.a REQUIRED)
find_library(KILN_GMP libgmp.a REQUIRED)
target_link_libraries(kiln_conformance_tests PRIVATE ${KILN_MPFR} ${KILN_GMP})
set_source_files_properties(conformance/maths/accuracy_test.cpp PROPERTIES COMPILE_DEFINITIONS HAS_MPFR)

kiln_sources(compiler_test_sources builtins ir passes targets)
kiln_add_unoptimized_test(kiln_compiler_tests ${compiler_test_sources} support/containers_test.cpp
                          support/image_kernels.cpp support/random_ir.cpp support/random_kernel.cpp
                          conformance/maths/bounds.cpp)
target_include_directories(kiln_compiler_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(passes/coverage_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(kiln_compiler_tests PRIVATE kiln_builtins kiln_core kiln_targets)

# What the public headers do with no help from kilnc.
kiln_sources(header_test_sources headers)
kiln_add_unoptimized_test(kiln_header_tests ${header_test_sources})
target_link_libraries(kiln_header_tests PRIVATE kiln)
target_compile_definitions(kiln_header_tests PRIVATE KILN_COMPILER="${CMAKE_CXX_COMPILER}"
                           KILN_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
# With no kilnc to say where the CPU module is, the system's loader must find it.
set_target_properties(kiln_header_tests PROPERTIES BUILD_RPATH ${KILN_LIBRARY_DIR})
add_dependencies(kiln_header_tests kiln_cpu)

add_subdirectory(backends)
add_subdirectory(frontend)
if(KILN_SANITIZERS)
  return() # The rest build programs of their own, which would lack the sanitizers' libraries.
endif()

# Never built. scripts/test-random compiles it, and this shows it to editors and the linter.
add_library(kiln_differential_harness OBJECT EXCLUDE_FROM_ALL differential/harness.cpp)
kiln_test_target(kiln_differential_harness)

add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(kilnc)
add_subdirectory(mpi)
