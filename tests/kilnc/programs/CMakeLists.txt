cmake_minimum_required(VERSION 3.25)
project(app C CXX)

if(KILN_URL)
  include(FetchContent)
  # The two folders are one so that the build has the shape of a checkout's, and shares its ccache.
  FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_URL} GIT_TAG main SOURCE_DIR ${PROJECT_SOURCE_DIR}/kiln
                       BINARY_DIR ${PROJECT_SOURCE_DIR}/kiln)
  FetchContent_MakeAvailable(kiln)
else()
  find_package(kiln 0.1 REQUIRED)
endif()

add_library(plain STATIC plain.cpp)
target_link_libraries(plain PRIVATE kiln::kiln)

add_library(helpers STATIC helper.cpp weight.c)
kiln_add_kernels(helpers)

add_executable(app app.cpp twin.cpp)
target_link_libraries(app PRIVATE helpers plain)
kiln_add_kernels(app)
