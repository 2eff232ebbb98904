# The two ways to link LLVM.

add_library(kiln_llvm_headers INTERFACE)
target_include_directories(kiln_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# What only the build runs has the shared library, and links in a moment.
add_library(kiln_llvm INTERFACE)
target_link_libraries(kiln_llvm INTERFACE kiln_llvm_headers LLVM)

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld KILN_HAS_LLD)

# kiln_link_llvm(target component...)
#
# What is installed has the parts that it uses inside it, and so needs no LLVM where it runs.
function(kiln_link_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_link_libraries(${target} PRIVATE kiln_llvm_headers ${libraries})
  target_link_options(${target} PRIVATE LINKER:--gc-sections,--as-needed)
  if(KILN_HAS_LLD)
    target_link_options(${target} PRIVATE -fuse-ld=lld) # Many times faster, on this much code.
  endif()
endfunction()
