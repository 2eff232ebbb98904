# A project of GCC's, with OpenMP in code that each compiler builds.
cmake_minimum_required(VERSION 3.25)
project(app CXX)

find_package(kiln REQUIRED)
find_package(OpenMP REQUIRED)
add_compile_options(-O2 -Werror -fipa-pta -fno-tree-loop-distribute-patterns -Wduplicated-cond)
link_libraries(OpenMP::OpenMP_CXX)

add_library(numbers SHARED numbers.cpp)

add_executable(app app.cpp)
target_link_libraries(app PRIVATE numbers)
target_precompile_headers(app PRIVATE <kiln/kiln.hpp>)
kiln_add_kernels(app)
