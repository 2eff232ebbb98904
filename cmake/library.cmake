# kiln_add_library(folder source...)
#
# The run-time library for a desktop, with the given sources or objects of its compilers.
function(kiln_add_library folder)
  set(src ${PROJECT_SOURCE_DIR}/src)
  kiln_sources(sources ${src}/algorithms ${src}/runtime ${src}/backends ${src}/presenter ${src}/bindings)
  # A folder named `module` is a loadable module, which builds itself.
  list(FILTER sources EXCLUDE REGEX "/src/backends/([^/]+/module|webgpu/native)/")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/src/backends/webgl/")
  endif()

  # The disk cache's entries belong to one build of the library, which this names.
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${src}/*.cpp ${src}/*.hpp ${src}/*.def
       ${PROJECT_SOURCE_DIR}/include/*.hpp)
  kiln_identity(kiln::runtime::build_identity
                "${KILN_PLATFORM} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" ${inputs}
                ${KILN_BUILTINS_SOURCE})

  add_library(kiln STATIC ${sources} build_identity.cpp ${ARGN})
  kiln_library_target(kiln)
  set_source_files_properties(${src}/os/linux/fiber.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(kiln PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(kiln PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${folder})
  include(${src}/backends/webgpu/native/wgpu.cmake)
endfunction()
