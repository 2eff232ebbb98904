# The builtins take the way of a kernel once, here: C++ to bitcode, through the front end with
# libclc, and into a generated file as binary IR.

find_program(KILN_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_file(KILN_LIBCLC nvptx64--.bc HINTS /usr/lib/clc /usr/share/clc ${LLVM_INSTALL_PREFIX}/share/clc
          REQUIRED DOC "libclc's bitcode. Its maths uses nothing of the target in its name.")

add_executable(kiln_make_library ../make_library/main.cpp)
kiln_internal_target(kiln_make_library)
target_link_libraries(kiln_make_library PRIVATE kiln_frontend kiln_llvm)

kiln_sources(builtin_sources source)
foreach(source IN LISTS builtin_sources)
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${name}.bc
    COMMAND ${KILN_CLANG} -std=c++20 -O1 -Xclang -disable-llvm-passes -emit-llvm -fno-math-errno
            -fsigned-char -gline-tables-only -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
            -MD -MF ${name}.d -c ${source} -o ${name}.bc
    DEPENDS ${source}
    DEPFILE ${name}.d
    VERBATIM)
  list(APPEND bitcode ${name}.bc)
endforeach()

add_custom_command(
  OUTPUT library_bytes.cpp
  COMMAND kiln_make_library library_bytes.cpp ${bitcode} ${KILN_LIBCLC}
  DEPENDS kiln_make_library ${bitcode} ${KILN_LIBCLC}
  VERBATIM)

add_library(kiln_builtins OBJECT library.cpp link_builtins.cpp
                                 ${CMAKE_CURRENT_BINARY_DIR}/library_bytes.cpp)
kiln_internal_target(kiln_builtins)

# Never built. It puts the sources in the compilation database, for editors and the linter.
add_library(kiln_builtin_sources OBJECT EXCLUDE_FROM_ALL ${builtin_sources})
kiln_internal_target(kiln_builtin_sources)
