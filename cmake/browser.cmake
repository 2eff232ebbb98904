# The Emscripten build, which is only the run-time library. A desktop build supplies kilnc, and
# takes the library, its JavaScript and its flags into lib/kiln/browser, where kilnc seeks them.

cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH parent)
set(KILN_DESKTOP_BUILD ${parent} CACHE PATH "The build folder of kiln for the desktop")
set(KILN_BINARY_DIR ${KILN_DESKTOP_BUILD}/${CMAKE_INSTALL_BINDIR})
set(browser_dir ${CMAKE_INSTALL_LIBDIR}/kiln/browser)

kiln_sources(library_sources src/support src/ir src/image src/passes src/targets src/runtime
             src/backends src/algorithms src/presenter)
list(FILTER library_sources EXCLUDE REGEX
     "/src/(backends|targets)/(cpu|cuda|debug|opencl)/|/src/targets/[^/]+$|/src/support/files\\.cpp$")
add_library(kiln STATIC ${library_sources} src/builtins/helpers.cpp src/builtins/library.cpp
                        src/builtins/link.cpp)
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
set_property(TARGET kiln PROPERTY INTERFACE_LINK_DEPENDS "$<BUILD_INTERFACE:${link_files}>")

kiln_link_parts(${CMAKE_CXX_COMPILER} ${KILN_DESKTOP_BUILD}/${browser_dir} ${browser_dir} -fwasm-exceptions)

add_custom_target(kiln_toolchain)
add_dependencies(kiln_toolchain kiln)

install(TARGETS kiln EXPORT kiln-browser-targets ARCHIVE DESTINATION ${browser_dir})
install(FILES ${link_files} DESTINATION ${browser_dir})
install(FILES src/backends/wasm/kiln-isolate.js DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
kiln_install_package(kiln-browser-targets)
