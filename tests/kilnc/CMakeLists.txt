kiln_add_unoptimized_test(kiln_kilnc_tests kilnc_test.cpp builds_test.cpp emscripten_test.cpp inspect_test.cpp
                          mirror_links_test.cpp module_test.cpp packages_test.cpp platforms_test.cpp
                          process_test.cpp webkit_catches_test.cpp)
target_link_libraries(kiln_kilnc_tests PRIVATE kiln_core)
target_compile_definitions(
  kiln_kilnc_tests PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_BUILD_DIR="${PROJECT_BINARY_DIR}"
                           KILN_COMPILER="${CMAKE_CXX_COMPILER}" KILN_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(kiln_kilnc_tests kiln_toolchain)
