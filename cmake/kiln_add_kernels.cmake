# kiln_add_kernels(target)
#
# Builds the target through kilnc and links it with kiln. Call it for each program or shared library
# that launches kernels, and for each static or object library whose functions kernels call.
function(kiln_add_kernels target)
  get_property(kilnc GLOBAL PROPERTY KILN_KILNC)
  get_target_property(type ${target} TYPE)
  foreach(language IN ITEMS C CXX)
    foreach(property IN ITEMS ${language}_COMPILER_LAUNCHER ${language}_LINKER_LAUNCHER)
      get_property(launchers TARGET ${target} PROPERTY ${property})
      # kilnc goes first, so that a launcher such as ccache sees the flags that it adds.
      if(NOT kilnc IN_LIST launchers AND CMAKE_${language}_COMPILER_ID MATCHES "Clang")
        set_property(TARGET ${target} PROPERTY ${property} ${kilnc} ${launchers})
      endif()
    endforeach()
  endforeach()
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "kiln_add_kernels(${target}): the C++ compiler is ${CMAKE_CXX_COMPILER_ID}, "
                        "not Clang, and kiln reads kernels from Clang's bitcode. Configure a new "
                        "build folder with -DCMAKE_CXX_COMPILER=clang++.")
  endif()

  # Through properties, since a target may not mix the two forms of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kiln::kiln)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kiln::kiln)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${kilnc})
  if(TARGET kiln_toolchain)
    add_dependencies(${target} kiln_toolchain)
  endif()
endfunction()
