# The CPU back end's compiler. LLVM is linked in and hidden, so that the module neither needs one
# installed nor clashes with another in the process, such as a graphics driver's.
add_library(kiln_cpu MODULE cut_functions.cpp jit.cpp optimize.cpp skip_empty_masks.cpp)
kiln_internal_target(kiln_cpu)
kiln_link_llvm(kiln_cpu asmparser orcjit passes nativecodegen)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The disk cache knows the module by its build ID.
target_link_options(kiln_cpu PRIVATE LINKER:--build-id=sha1,--wrap=__cxa_atexit
                    LINKER:--version-script=${exports},--strip-all)
set_target_properties(kiln_cpu PROPERTIES LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${KILN_LIBRARY_DIR})
