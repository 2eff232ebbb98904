# What kilnc and the run-time library have in common.
kiln_sources(core_sources os support ir image passes)
add_library(kiln_core OBJECT ${core_sources} builtins/helpers.cpp builtins/link.cpp
                             builtins/subset.cpp)
kiln_internal_target(kiln_core)
kiln_precompile(kiln_core)
set_source_files_properties(os/linux/fiber.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

include(../cmake/llvm.cmake)

kiln_sources(frontend_sources frontend)
add_library(kiln_frontend STATIC ${frontend_sources} $<TARGET_OBJECTS:kiln_core>)
kiln_internal_target(kiln_frontend)
kiln_precompile(kiln_frontend llvm/Analysis/ValueTracking.h llvm/IR/Dominators.h llvm/IR/IRBuilder.h
                llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h)
target_link_libraries(kiln_frontend PRIVATE kiln_llvm_headers ${CMAKE_DL_LIBS})

add_subdirectory(builtins)

# Each back end's compiler, which needs the builtins and nothing of the run time.
kiln_sources(target_sources targets)
kiln_compiler_identity()
add_library(kiln_targets OBJECT ${target_sources} compiler_identity.cpp)
kiln_internal_target(kiln_targets)
kiln_precompile(kiln_targets)

add_executable(kiln_make_probes make_probes/main.cpp)
kiln_internal_target(kiln_make_probes)
target_link_libraries(kiln_make_probes PRIVATE kiln_builtins kiln_core kiln_targets)
add_custom_command(TARGET kiln_make_probes POST_BUILD VERBATIM
                   COMMAND kiln_make_probes ${PROJECT_BINARY_DIR}/probes.bin)

set(KILN_BUILTINS_SOURCE ${CMAKE_CURRENT_BINARY_DIR}/builtins/library_bytes.cpp)
include(../cmake/library.cmake)
kiln_add_library(${KILN_LIBRARY_DIR} $<TARGET_OBJECTS:kiln_core> $<TARGET_OBJECTS:kiln_builtins>
                 $<TARGET_OBJECTS:kiln_targets>)
add_dependencies(kiln kiln_builtins)

add_subdirectory(backends/cpu/module)
