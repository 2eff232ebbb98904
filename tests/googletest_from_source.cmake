# GoogleTest for another platform, built from the sources that Debian's googletest package installs.

find_path(KILN_GOOGLETEST_SOURCE googlemock/src/gmock-all.cc REQUIRED PATHS /usr/src/googletest
          NO_CMAKE_FIND_ROOT_PATH)
set(googletest ${KILN_GOOGLETEST_SOURCE}/googletest)
set(googlemock ${KILN_GOOGLETEST_SOURCE}/googlemock)

# At -O1 the link skips Binaryen, which takes minutes over a program of tests.
add_compile_options(-O1 $<$<PLATFORM_ID:Emscripten>:-fwasm-exceptions>)
add_link_options(-O1)

add_library(kiln_gmock STATIC ${googletest}/src/gtest-all.cc ${googlemock}/src/gmock-all.cc)
target_include_directories(kiln_gmock SYSTEM PUBLIC ${googletest}/include ${googlemock}/include
                           PRIVATE ${googletest} ${googlemock})
target_compile_options(kiln_gmock PRIVATE -w)
add_library(GTest::gmock ALIAS kiln_gmock)

add_library(kiln_gtest_main OBJECT ${googletest}/src/gtest_main.cc)
target_link_libraries(kiln_gtest_main PUBLIC kiln_gmock)
if(EMSCRIPTEN) # The runner sets variables through the first, and reads the report through the second.
  target_link_options(kiln_gtest_main INTERFACE -sEXPORTED_RUNTIME_METHODS=ENV,FS)
endif()
add_library(GTest::gtest_main ALIAS kiln_gtest_main)
