# The front end, from LLVM IR to kiln IR. Only llvm_testing.cpp includes LLVM's headers.
kiln_sources(sources .)
kiln_add_unoptimized_test(kiln_frontend_tests ${sources})
target_link_libraries(kiln_frontend_tests PRIVATE kiln_frontend kiln_llvm)
