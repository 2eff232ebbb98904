# Adds the desktop's WebGPU driver to the library. It needs wgpu-native's headers to build, and loads
# the library itself at run time.

set(KILN_WGPU_ROOT "$ENV{KILN_WGPU_ROOT}" CACHE PATH "Where wgpu-native 27 is installed")
find_path(KILN_WGPU_INCLUDE_DIR wgpu.h HINTS ${KILN_WGPU_ROOT}/include PATH_SUFFIXES webgpu
          NO_CMAKE_FIND_ROOT_PATH)
find_library(KILN_WGPU_LIBRARY libwgpu_native.so HINTS ${KILN_WGPU_ROOT}/lib)

if(NOT KILN_WGPU_INCLUDE_DIR)
  message(STATUS "The webgpu back end is left out, since wgpu.h was not found. Set KILN_WGPU_ROOT.")
  target_sources(kiln PRIVATE ${CMAKE_CURRENT_LIST_DIR}/absent.cpp)
  return()
endif()

kiln_sources(wgpu_sources ${CMAKE_CURRENT_LIST_DIR})
list(REMOVE_ITEM wgpu_sources ${CMAKE_CURRENT_LIST_DIR}/absent.cpp)
target_sources(kiln PRIVATE ${wgpu_sources})
set_source_files_properties(${wgpu_sources} PROPERTIES
                            COMPILE_OPTIONS "-isystem${KILN_WGPU_INCLUDE_DIR}")

# A link beside the CPU module, where programs seek it.
if(KILN_WGPU_LIBRARY AND NOT KILN_DESKTOP_BUILD)
  file(MAKE_DIRECTORY ${KILN_LIBRARY_DIR})
  file(CREATE_LINK ${KILN_WGPU_LIBRARY} ${KILN_LIBRARY_DIR}/libwgpu_native.so SYMBOLIC)
  file(REAL_PATH ${KILN_WGPU_LIBRARY} wgpu_file)
  install(FILES ${wgpu_file} DESTINATION ${CMAKE_INSTALL_LIBDIR} RENAME libwgpu_native.so
          COMPONENT wgpu)
endif()
