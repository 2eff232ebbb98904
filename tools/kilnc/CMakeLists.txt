kiln_sources(kilnc_sources .)
add_executable(kilnc ${kilnc_sources})
kiln_internal_target(kilnc)
kiln_precompile(kilnc filesystem llvm/ADT/STLExtras.h llvm/ADT/StringExtras.h)
target_include_directories(kilnc PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(kilnc PRIVATE kiln_builtins kiln_targets kiln_frontend)
kiln_link_llvm(kilnc bitreader objcopy object passes)
set_target_properties(kilnc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KILN_BINARY_DIR})

target_compile_definitions(kilnc PRIVATE KILN_PLATFORM="${KILN_PLATFORM}")

# kilnc finds the headers and the library from its own place, so an installation can be moved.
foreach(part IN ITEMS INCLUDEDIR LIBDIR)
  file(RELATIVE_PATH path ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_${part}})
  target_compile_definitions(kilnc PRIVATE KILN_RELATIVE_${part}="${path}")
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/kiln
     ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}/kiln SYMBOLIC)
