if(KILN_DESKTOP_BUILD) # Those that show whether kiln's own compiler knows another processor.
  kiln_add_unoptimized_test(kiln_backend_tests control_test.cpp engine_test.cpp memory_test.cpp operation_forms.cpp
                            operations_test.cpp random_programs_test.cpp wasm/node.cpp
                            ../support/random_ir.cpp ../support/random_kernel.cpp)
  target_link_libraries(kiln_backend_tests PRIVATE kiln)
  target_compile_definitions(kiln_backend_tests PRIVATE CPU_MODULE="/none" WGPU_LIBRARY="/none"
                             WASM_KERNEL_RUNNER="/none")
  return()
endif()

add_library(kiln_mismatched_cpu MODULE cpu/mismatched_module.cpp)
kiln_internal_target(kiln_mismatched_cpu)
add_library(kiln_mock_opencl MODULE opencl/mock_loader.cpp opencl/mock_unused.cpp)
kiln_internal_target(kiln_mock_opencl)

kiln_sources(sources .)
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/cpu/module/")
kiln_add_unoptimized_test(kiln_backend_tests ${sources} operation_forms.cpp wasm/node.cpp
                          ../support/random_ir.cpp ../support/random_kernel.cpp)
target_link_libraries(kiln_backend_tests PRIVATE kiln)
target_compile_definitions(kiln_backend_tests PRIVATE CPU_MODULE="$<TARGET_FILE:kiln_cpu>"
                           MISMATCHED_CPU_MODULE="$<TARGET_FILE:kiln_mismatched_cpu>"
                           WGPU_LIBRARY="${KILN_LIBRARY_DIR}/libwgpu_native.so"
                           MOCK_OPENCL_LOADER="$<TARGET_FILE:kiln_mock_opencl>"
                           WASM_KERNEL_RUNNER="${CMAKE_CURRENT_SOURCE_DIR}/wasm/run_kernel.mjs")
add_dependencies(kiln_backend_tests kiln_cpu kiln_mismatched_cpu kiln_mock_opencl)

# The CPU module's own passes over LLVM IR, which it does not export.
kiln_add_unoptimized_test(kiln_cpu_module_tests cpu/module/skip_empty_masks_test.cpp
                          ${PROJECT_SOURCE_DIR}/src/backends/cpu/module/skip_empty_masks.cpp)
target_link_libraries(kiln_cpu_module_tests PRIVATE kiln_llvm)
