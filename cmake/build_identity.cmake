# kiln_identity(variable salt file...)
#
# Generates NAME.cpp, which defines the C++ `variable`, named NAMESPACE::NAME, as a digest of the files
# and the salt. No path or time goes into it, so builds stay reproducible.
function(kiln_identity variable salt)
  string(REGEX REPLACE ".*::" "" name ${variable})
  file(GENERATE OUTPUT ${name}.txt CONTENT "${ARGN}")
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DVARIABLE=${variable} "-DSALT=${salt}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt
    VERBATIM)
endfunction()

# Of all that decides the form of kiln's IR, and the code that is generated from it.
function(kiln_compiler_identity)
  set(patterns src/builtins src/image src/ir src/passes src/support src/targets include/kiln/kernel)
  list(TRANSFORM patterns REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.[cdh][ep][fp]")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  kiln_identity(kiln::targets::compiler_identity ${PROJECT_VERSION} ${files})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  string(REGEX MATCH "(.*)::(.*)" parts ${VARIABLE})
  file(READ ${CMAKE_MATCH_2}.txt files)
  set(digests ${SALT})
  foreach(file IN LISTS files)
    file(SHA256 ${file} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(SHA256 identity "${digests}")
  file(WRITE ${CMAKE_MATCH_2}.cpp
       "namespace ${CMAKE_MATCH_1} {\nextern const char ${CMAKE_MATCH_2}[] = \"${identity}\";\n}\n")
endif()
