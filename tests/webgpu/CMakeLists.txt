# The WebGPU driver, beside other code that uses WebGPU itself.

kiln_sources(sources .)
if(EMSCRIPTEN)
  kiln_add_test(kiln_webgpu_tests ${sources})
  target_link_options(kiln_webgpu_tests PRIVATE
                      --js-library=${CMAKE_CURRENT_SOURCE_DIR}/browser/foreign.js)

  # tests/pages runs it.
  set(example ${PROJECT_SOURCE_DIR}/examples/webgpu_sharing)
  add_executable(kiln_webgpu_sharing_example ${example}/kernels.cpp)
  kiln_add_kernels(kiln_webgpu_sharing_example)
  target_link_options(kiln_webgpu_sharing_example PRIVATE --pre-js=${example}/page.js)
  set_property(TARGET kiln_webgpu_sharing_example PROPERTY LINK_DEPENDS ${example}/page.js)
  set_property(TARGET kiln_webgpu_tests PROPERTY LINK_DEPENDS
               ${CMAKE_CURRENT_SOURCE_DIR}/browser/foreign.js)
elseif(KILN_WGPU_INCLUDE_DIR AND KILN_WGPU_LIBRARY)
  kiln_add_test(kiln_webgpu_tests ${sources})
  target_include_directories(kiln_webgpu_tests SYSTEM PRIVATE ${KILN_WGPU_INCLUDE_DIR})
  target_link_directories(kiln_webgpu_tests PRIVATE ${KILN_LIBRARY_DIR})
  target_link_libraries(kiln_webgpu_tests PRIVATE wgpu_native)
else()
  return() # The conformance tests say that the back end is missing.
endif()
kiln_add_kernels(kiln_webgpu_tests)
