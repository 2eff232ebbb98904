cmake_minimum_required(VERSION 3.25)
project(app C CXX)

find_package(kiln 0.1 REQUIRED)

add_library(helpers STATIC helper.cpp weight.c)
kiln_add_kernels(helpers)

add_executable(app app.cpp twin.cpp)
target_link_libraries(app PRIVATE helpers)
kiln_add_kernels(app)
