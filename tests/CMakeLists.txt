find_package(GTest REQUIRED)

# A GoogleTest program, which scripts/test finds in the build tree's tests/bin.
function(kiln_add_test target)
  add_executable(${target} ${ARGN})
  kiln_internal_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

kiln_sources(compiler_test_sources ir passes)
kiln_add_test(kiln_compiler_tests ${compiler_test_sources} support/random_ir.cpp)
target_link_libraries(kiln_compiler_tests PRIVATE kiln_core)
