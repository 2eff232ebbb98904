# cpack reads this each time that it runs. A package has the libraries for other platforms too, if those
# have been built. It has no wgpu-native, which is not kiln's to hand on.

set(CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_KILN_BUILD} kiln Unspecified /)
foreach(platform IN ITEMS arm64 browser libc++ windows)
  if(EXISTS ${CPACK_KILN_BUILD}/${platform}/cmake_install.cmake)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_KILN_BUILD}/${platform} kiln Unspecified /)
  endif()
endforeach()
