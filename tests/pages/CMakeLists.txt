# Whole programs in a page: Emscripten builds them, and a test on the desktop runs them.
if(EMSCRIPTEN)
  add_executable(kiln_page_cases programs/cases.cpp)
  kiln_internal_target(kiln_page_cases)
  kiln_add_kernels(kiln_page_cases)
else()
  kiln_add_unoptimized_test(kiln_page_tests host_test.cpp page_test.cpp)
  target_link_libraries(kiln_page_tests PRIVATE kiln_core)
  target_compile_definitions(
    kiln_page_tests PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_BUILD_DIR="${PROJECT_BINARY_DIR}"
                            KILN_COMPILER="${CMAKE_CXX_COMPILER}" KILN_C_COMPILER="${CMAKE_C_COMPILER}")
endif()
