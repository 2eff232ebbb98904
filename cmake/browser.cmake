# The Emscripten build, which is only the run-time library. A desktop build supplies kilnc, and
# takes the library, its JavaScript and its flags into lib/kiln/browser, where kilnc seeks them.

if(NOT KILN_DESKTOP_BUILD)
  cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH KILN_DESKTOP_BUILD)
endif()
set(KILN_BINARY_DIR ${KILN_DESKTOP_BUILD}/${CMAKE_INSTALL_BINDIR})
set(browser_dir ${CMAKE_INSTALL_LIBDIR}/kiln/browser)

kiln_sources(library_sources src/os src/support src/ir src/image src/passes src/targets src/runtime
             src/backends src/algorithms src/presenter)
list(FILTER library_sources EXCLUDE REGEX
     "/src/(backends|targets)/(cpu|cuda|debug|opencl)/|/src/(targets/offline|support/files)\\.cpp$")
kiln_compiler_identity()
add_library(kiln STATIC ${library_sources} src/builtins/helpers.cpp src/builtins/link.cpp
                        src/builtins/link_builtins.cpp compiler_identity.cpp)
kiln_library_target(kiln)
target_compile_options(kiln PUBLIC -fwasm-exceptions)
target_link_options(kiln INTERFACE -fwasm-exceptions)
set_target_properties(kiln PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${KILN_DESKTOP_BUILD}/${browser_dir})

# Links, so that kilnc sees an edit at once. Emscripten's cache of symbols is keyed by the contents.
file(GLOB_RECURSE link_files CONFIGURE_DEPENDS src/*.js src/*.rsp)
list(FILTER link_files INCLUDE REGEX "/browser/[^/]+$")
file(GLOB stale_links ${KILN_DESKTOP_BUILD}/${browser_dir}/*.js)
file(MAKE_DIRECTORY ${KILN_DESKTOP_BUILD}/${browser_dir})
foreach(link IN LISTS stale_links)
  file(REMOVE ${link})
endforeach()
foreach(file IN LISTS link_files)
  cmake_path(GET file FILENAME name)
  if(name MATCHES "\\.js$" AND EXISTS ${KILN_DESKTOP_BUILD}/${browser_dir}/${name})
    message(FATAL_ERROR "Two JavaScript libraries are named ${name}. Rename ${file}.")
  endif()
  file(CREATE_LINK ${file} ${KILN_DESKTOP_BUILD}/${browser_dir}/${name} SYMBOLIC)
endforeach()

kiln_link_parts(${CMAKE_CXX_COMPILER} ${KILN_DESKTOP_BUILD}/${browser_dir} ${browser_dir} -fwasm-exceptions)

add_custom_target(kiln_toolchain)
add_dependencies(kiln_toolchain kiln)

# For a target that kilnc does not link.
function(kiln_fix_catches target module)
  add_custom_command(TARGET ${target} POST_BUILD COMMAND ${KILN_BINARY_DIR}/kilnc fix-catches ${module} VERBATIM)
endfunction()

# A Wasm module that needs no JavaScript of Emscripten's. kilnInstantiate starts it.
function(kiln_standalone_module target)
  kiln_internal_target(${target})
  set_target_properties(${target} PROPERTIES SUFFIX .wasm)
  target_link_options(${target} PRIVATE -Oz -Wno-version-check --no-entry -sALLOW_MEMORY_GROWTH -sFILESYSTEM=0)
endfunction()

foreach(backend IN ITEMS webgpu webgl wasm)
  set(target kiln_compiler_for_${backend})
  add_executable(${target} src/page_compiler/browser/main.cpp)
  kiln_standalone_module(${target})
  target_compile_definitions(${target} PRIVATE KILN_COMPILES=${backend})
  target_link_libraries(${target} PRIVATE kiln)
  target_link_options(${target} PRIVATE -sSTACK_SIZE=8MB -sINITIAL_HEAP=1MB)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME for-${backend}
                        RUNTIME_OUTPUT_DIRECTORY ${KILN_DESKTOP_BUILD}/${browser_dir})
  kiln_fix_catches(${target} $<TARGET_FILE:${target}>)
  add_dependencies(kiln_toolchain ${target})
  install(FILES $<TARGET_FILE:${target}> DESTINATION ${browser_dir})
  list(APPEND compilers ${KILN_DESKTOP_BUILD}/${browser_dir}/for-${backend}.wasm)
endforeach()

set_property(GLOBAL PROPERTY KILN_LINK_INPUTS ${link_files} ${compilers})

install(TARGETS kiln EXPORT kiln-browser-targets ARCHIVE DESTINATION ${browser_dir})
install(FILES ${link_files} DESTINATION ${browser_dir})
install(FILES src/backends/wasm/kiln-isolate.js DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
kiln_install_package(kiln-browser-targets)
