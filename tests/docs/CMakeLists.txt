# The manual's code is compiled, and its whole programs and the short examples are run too.

find_package(Python3 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/examples/*.cpp)
# These two need other libraries.
list(FILTER sources EXCLUDE REGEX "/examples/(cublas|tour)\\.cpp$")

# Now rather than in the build, since clang-tidy reads the result.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS extract.py ${sources})
execute_process(COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py
                        ${CMAKE_CURRENT_BINARY_DIR} ${sources} COMMAND_ERROR_IS_FATAL ANY)

# A fragment leaves its variables unused.
add_library(kiln_docs_fragments OBJECT ${CMAKE_CURRENT_BINARY_DIR}/fragments.cpp)
kiln_internal_target(kiln_docs_fragments)
target_include_directories(kiln_docs_fragments PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(kiln_docs_fragments PRIVATE -O0 -w)

kiln_add_unoptimized_test(kiln_docs_tests programs_test.cpp)
kiln_add_kernels(kiln_docs_tests)
target_include_directories(kiln_docs_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
                           ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(kiln_docs_tests PRIVATE -Werror=return-type)
add_dependencies(kiln_docs_tests kiln_docs_fragments)
