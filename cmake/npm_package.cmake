# The npm package, in build/npm: the JavaScript of src/javascript, and the Wasm modules that it loads.

set(package ${KILN_DESKTOP_BUILD}/npm)
set(parts ${PROJECT_BINARY_DIR}/npm_parts)

# Its run time is compiled again, to be optimised as a whole. A page downloads it before all else.
kiln_sources(runtime_sources src/backends src/bindings src/image src/presenter src/runtime src/support)
list(FILTER runtime_sources EXCLUDE REGEX "/src/backends/(cpu|cuda|debug|opencl)/|/src/support/files\\.cpp$")
# src/bindings/browser/package has smaller forms of these.
list(FILTER runtime_sources EXCLUDE REGEX "/(peer_copy|profiler|profiled_queue|api/profiles)\\.cpp$")
add_executable(kiln_npm_runtime EXCLUDE_FROM_ALL ${runtime_sources})
kiln_internal_target(kiln_npm_runtime)
kiln_precompile(kiln_npm_runtime chrono condition_variable coroutine thread)
target_compile_options(kiln_npm_runtime PRIVATE -flto -fvisibility=hidden -fvirtual-function-elimination)
target_link_libraries(kiln_npm_runtime PRIVATE kiln)

set(functions malloc free)
foreach(file IN ITEMS c_interface.h browser/sharing.cpp)
  file(STRINGS src/bindings/${file} lines REGEX "^[a-z].* kiln_[a-z_]+\\(")
  string(REGEX MATCHALL "kiln_[a-z_]+\\(" names "${lines}")
  list(APPEND functions ${names})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/bindings/${file})
endforeach()
list(TRANSFORM functions REPLACE "([a-z_]+).*" "_\\1")
list(JOIN functions , functions)

set(libraries ${link_files} ${PROJECT_SOURCE_DIR}/src/bindings/browser/package/runtime_hooks.js)
list(FILTER libraries EXCLUDE REGEX "\\.rsp$|/compiler_files\\.js$")
set_target_properties(kiln_npm_runtime PROPERTIES OUTPUT_NAME runtime RUNTIME_OUTPUT_DIRECTORY ${parts}
                                                  LINK_DEPENDS "${libraries}")
list(TRANSFORM libraries PREPEND --js-library=)
target_link_options(
  kiln_npm_runtime PRIVATE -Oz -Wno-version-check --no-entry ${libraries} -sENVIRONMENT=web,worker
  -sMALLOC=emmalloc -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sINITIAL_HEAP=1MB -sSTACK_SIZE=1MB -sFILESYSTEM=0
  -sMAX_WEBGL_VERSION=2 -sMIN_WEBGL_VERSION=2 -sGL_SUPPORT_AUTOMATIC_ENABLE_EXTENSIONS=0
  -sEXPORTED_FUNCTIONS=${functions} -sINCOMING_MODULE_JS_API=instantiateWasm,onRuntimeInitialized
  -sEXPORTED_RUNTIME_METHODS=wasmMemory,KilnSurface,kilnCanvases,kilnCaptures,kilnInstantiate)
kiln_fix_catches(kiln_npm_runtime ${parts}/runtime.wasm)

add_library(kiln_planner_steps OBJECT EXCLUDE_FROM_ALL src/planner/browser/steps.cpp)
kiln_internal_target(kiln_planner_steps)
target_link_libraries(kiln_planner_steps PRIVATE kiln)
foreach(name IN ITEMS elements folds sorts)
  set(target kiln_planner_of_${name})
  add_executable(${target} EXCLUDE_FROM_ALL src/planner/browser/${name}.cpp $<TARGET_OBJECTS:kiln_planner_steps>)
  kiln_standalone_module(${target})
  kiln_add_kernels(${target})
  target_link_options(${target} PRIVATE -sSTACK_SIZE=256KB -sINITIAL_HEAP=256KB)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${parts})
  list(APPEND planners $<TARGET_FILE:${target}>)
  list(APPEND planner_targets ${target})
endforeach()

file(GLOB package_sources CONFIGURE_DEPENDS src/javascript/*)
set(assemble ${PROJECT_SOURCE_DIR}/scripts/lib/assemble_package.py)
find_package(Python3 REQUIRED)
add_custom_command(
  OUTPUT ${package}/package.json
  COMMAND Python3::Interpreter -B ${assemble} ${package} ${PROJECT_VERSION} compiler_identity.cpp ${parts}/runtime.js
          ${parts}/runtime.wasm ${KILN_DESKTOP_BUILD}/probes.bin ${compilers} ${planners}
  DEPENDS ${assemble} ${package_sources} kiln_npm_runtime kiln_toolchain ${compilers} ${planner_targets}
          ${KILN_DESKTOP_BUILD}/probes.bin
  VERBATIM)
add_custom_target(kiln_npm DEPENDS ${package}/package.json)
