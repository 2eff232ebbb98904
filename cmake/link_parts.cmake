# What kilnc adds to some links, for one platform: the bitcode of the library for kernels, and the
# objects that send a program's allocations to a mirror.
function(kiln_link_parts compiler folder install_folder)
  set(source ${PROJECT_SOURCE_DIR}/src)
  set(flags -std=c++20 ${ARGN} -I${source} -I${PROJECT_SOURCE_DIR}/include -c)
  set(names kernel_library.bc mirror_malloc.o)
  if(NOT WIN32) # There the standard library is linked in, and its operators call the wrapped malloc.
    list(APPEND names mirror_new.o)
  endif()
  foreach(part IN LISTS names)
    cmake_path(GET part STEM name)
    set(own -O2 ${source}/mirror_allocator/${name}.cpp)
    if(name STREQUAL "kernel_library")
      set(own -O1 -Xclang -disable-llvm-passes -Xclang -fwhole-program-vtables -emit-llvm
              ${source}/kernel_library/library.cpp)
    endif()
    add_custom_command(
      OUTPUT ${folder}/${part}
      COMMAND ${compiler} ${flags} ${own} -MD -MF ${name}.d -o ${folder}/${part}
      DEPFILE ${name}.d
      VERBATIM)
    list(APPEND parts ${folder}/${part})
  endforeach()
  file(MAKE_DIRECTORY ${folder})
  add_custom_target(kiln_link_parts ALL DEPENDS ${parts})
  add_dependencies(kiln kiln_link_parts)
  install(FILES ${parts} DESTINATION ${install_folder})

  # Never built. It puts the sources in the compilation database, for editors and the linter.
  kiln_sources(sources ${source}/kernel_library ${source}/mirror_allocator)
  add_library(kiln_link_part_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  kiln_internal_target(kiln_link_part_sources)
endfunction()
