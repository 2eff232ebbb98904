# cpack reads this each time that it runs. A package has the library for browsers too, if that has
# been built. It has no wgpu-native, which is not kiln's to hand on.

set(CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_KILN_BUILD} kiln Unspecified /)
if(EXISTS ${CPACK_KILN_BUILD}/browser/cmake_install.cmake)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_KILN_BUILD}/browser kiln Unspecified /)
endif()
