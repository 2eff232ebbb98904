# Sets `variable` to kiln's name for what the project is built for: `browser`, or a system and a
# processor such as `linux-arm64`, with `-libc++` after it for that library.
function(kiln_find_platform variable)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" name)
  string(REGEX REPLACE "aarch64$" arm64 name ${name})
  string(REGEX REPLACE "-(amd64|x64)?$" -x86_64 name ${name})
  get_directory_property(options COMPILE_OPTIONS)
  if(EMSCRIPTEN)
    set(name browser)
  elseif("${CMAKE_CXX_FLAGS};${options}" MATCHES "-stdlib=libc\\+\\+")
    string(APPEND name -libc++)
  endif()
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

# Sets KILN_CLANG to a Clang whose bitcode kilnc reads, unless the user has.
function(kiln_find_clang)
  set(names)
  foreach(version RANGE 14 22)
    list(PREPEND names clang++-${version})
  endforeach()
  find_program(KILN_CLANG NAMES ${names} clang++ NO_CMAKE_FIND_ROOT_PATH
               DOC "The clang++ that compiles kernels where the project's compiler is another")
  if(NOT KILN_CLANG)
    message(FATAL_ERROR "kiln reads kernels from Clang's bitcode, and no clang++ was found. Install "
                        "Clang 22, or name one with -DKILN_CLANG=PATH.")
  endif()
endfunction()

# kiln_add_kernels(target)
#
# Builds the target through kilnc and links it with kiln. Call it for each program or shared library
# that launches kernels, and for each static or object library whose functions kernels call.
function(kiln_add_kernels target)
  get_property(kilnc GLOBAL PROPERTY KILN_KILNC)
  foreach(language IN ITEMS C CXX)
    set(launcher ${kilnc})
    if(CMAKE_${language}_COMPILER_ID AND NOT CMAKE_${language}_COMPILER_ID MATCHES "Clang")
      kiln_find_clang()
      set(clang ${KILN_CLANG})
      if(language STREQUAL "C")
        string(REGEX REPLACE "\\+\\+([^/]*)$" "\\1" clang ${clang})
      endif()
      list(APPEND launcher --clang=${clang})
      set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES OFF) # Its options are not Clang's.
    endif()
    foreach(property IN ITEMS ${language}_COMPILER_LAUNCHER ${language}_LINKER_LAUNCHER)
      get_property(others TARGET ${target} PROPERTY ${property})
      # kilnc goes first, so that a launcher such as ccache sees the flags that it adds.
      if(NOT kilnc IN_LIST others)
        set_property(TARGET ${target} PROPERTY ${property} ${launcher} ${others})
      endif()
    endforeach()
  endforeach()

  # Through properties, since a target may not mix the two forms of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kiln::kiln)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kiln::kiln)
  endif()
  get_property(inputs GLOBAL PROPERTY KILN_LINK_INPUTS)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${kilnc} ${inputs})
  if(TARGET kiln_toolchain)
    add_dependencies(${target} kiln_toolchain)
  endif()
endfunction()

# kiln_add_module(target source...)
#
# Builds the kernels that KILN_EXPORT names into TARGET.js and TARGET.d.ts. It is an executable
# target, so it takes include folders, libraries, OUTPUT_NAME and RUNTIME_OUTPUT_DIRECTORY as usual.
function(kiln_add_module target)
  add_executable(${target} ${ARGN})
  kiln_add_kernels(${target})
  set_target_properties(${target} PROPERTIES SUFFIX .js)
  foreach(property IN ITEMS C_COMPILER_LAUNCHER CXX_COMPILER_LAUNCHER C_LINKER_LAUNCHER CXX_LINKER_LAUNCHER)
    get_property(launcher TARGET ${target} PROPERTY ${property})
    list(INSERT launcher 1 --module)
    set_property(TARGET ${target} PROPERTY ${property} ${launcher})
  endforeach()
endfunction()
