# One program holds every scene: kiln_gallery on the desktop, and for pages a folder of static files.

kiln_sources(sources .)
add_executable(kiln_gallery ${sources})
kiln_internal_target(kiln_gallery)
kiln_add_kernels(kiln_gallery)

if(NOT EMSCRIPTEN)
  set_target_properties(kiln_gallery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KILN_BINARY_DIR})
  return()
endif()

set(site ${PROJECT_BINARY_DIR}/gallery)
file(MAKE_DIRECTORY ${site})
set(library ${CMAKE_CURRENT_SOURCE_DIR}/browser/gallery_report.js)
set_target_properties(kiln_gallery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${site})
set_property(TARGET kiln_gallery APPEND PROPERTY LINK_DEPENDS ${library})
target_link_options(kiln_gallery PRIVATE --js-library=${library} --no-entry -sEXPORT_ES6
                    -sENVIRONMENT=web -sEXPORTED_RUNTIME_METHODS=ccall)

file(GLOB assets CONFIGURE_DEPENDS site/*.css site/*.js site/*.svg site/*.webp)
foreach(asset IN LISTS assets ITEMS ${PROJECT_SOURCE_DIR}/src/backends/wasm/kiln-isolate.js)
  configure_file(${asset} ${site}/ COPYONLY)
endforeach()

# The pages show these. Hosts know what to do with .txt.
file(GLOB shown CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kernels/* scenes/*)
foreach(file IN LISTS shown)
  configure_file(${file} ${site}/source/${file}.txt COPYONLY)
endforeach()

# A page names the parts that it shares with others, as @header@ and so on.
file(GLOB parts CONFIGURE_DEPENDS site/parts/*.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
foreach(part IN LISTS parts)
  cmake_path(GET part STEM name)
  file(READ ${part} ${name})
endforeach()
file(GLOB pages CONFIGURE_DEPENDS site/*.html)
foreach(page IN LISTS pages)
  configure_file(${page} ${site}/ @ONLY)
endforeach()
