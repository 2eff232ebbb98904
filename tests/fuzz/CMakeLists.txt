# scripts/fuzz builds and runs these. They have their own, instrumented copy of the parsers.
set(source ${PROJECT_SOURCE_DIR}/src)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

kiln_sources(parser_sources ${source}/image ${source}/ir ${source}/support)
add_library(kiln_fuzzed STATIC EXCLUDE_FROM_ALL ${parser_sources})
kiln_internal_target(kiln_fuzzed)
target_include_directories(kiln_fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(kiln_fuzzed PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only
                       PRIVATE -idirafter${KILN_XXHASH_INCLUDE_DIR})
target_compile_definitions(kiln_fuzzed PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(kiln_fuzzed PUBLIC ${sanitizers})
set_target_properties(kiln_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_custom_target(kiln_fuzzers)
function(kiln_add_fuzzing_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp ${ARGN})
  kiln_internal_target(${name})
  target_link_libraries(${name} PRIVATE kiln_fuzzed)
  add_dependencies(kiln_fuzzers ${name})
endfunction()

kiln_add_fuzzing_program(make_seeds ../support/random_ir.cpp)
foreach(name IN ITEMS cache_entry cache_folder ir_binary ir_text kernel_table)
  kiln_add_fuzzing_program(${name}_fuzzer)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
