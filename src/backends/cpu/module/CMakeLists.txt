# The CPU back end's compiler. LLVM is linked in and hidden, so that the module neither needs one
# installed nor clashes with another in the process, such as a graphics driver's.
add_library(kiln_cpu MODULE cut_functions.cpp jit.cpp optimize.cpp skip_empty_masks.cpp)
kiln_internal_target(kiln_cpu)
target_include_directories(kiln_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

llvm_map_components_to_libnames(llvm_libraries asmparser orcjit passes nativecodegen)
target_link_libraries(kiln_cpu PRIVATE ${llvm_libraries})

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The disk cache knows the module by its build ID.
target_link_options(kiln_cpu PRIVATE LINKER:--build-id=sha1,--wrap=__cxa_atexit
                    LINKER:--version-script=${exports},--gc-sections,--as-needed,--strip-all)
set_target_properties(kiln_cpu PROPERTIES LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${KILN_LIBRARY_DIR})

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld KILN_HAS_LLD)
if(KILN_HAS_LLD)
  target_link_options(kiln_cpu PRIVATE -fuse-ld=lld) # Many times faster, on this much code.
endif()
