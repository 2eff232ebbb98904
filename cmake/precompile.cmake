# Other libraries' headers are precompiled, which about halves the time of a build. Sources still
# include what they use, and clang-tidy reads them with nothing precompiled, so it sees that they do.

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # CMake would also name the header by its whole path, and ccache could then not share objects
  # between checkouts.
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -include-pch <PCH_FILE>)
endif()

# kiln_precompile(target [header...]): the usual standard headers, and those given.
function(kiln_precompile target)
  set(headers algorithm array atomic bit cmath cstring deque functional map memory mutex optional
              ranges set span string unordered_map variant vector ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
  # ccache reads this in place of the precompiled file, which holds paths of this checkout. It sees
  # the headers themselves where a source includes them.
  file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.pch.sum CONTENT "${headers}")
endfunction()
