# The build for the machine that CMake runs on: kilnc, the run-time library and the CPU module.

set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installation, so kilnc finds its parts the same way in both.
set(KILN_BINARY_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(KILN_LIBRARY_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_subdirectory(src)
add_subdirectory(tools/kilnc)
include(cmake/openmp.cmake)
kiln_link_parts(${KILN_CLANG} ${KILN_LIBRARY_DIR}/kiln ${CMAKE_INSTALL_LIBDIR}/kiln -fPIC)

# All that a program with kernels needs.
add_custom_target(kiln_toolchain)
add_dependencies(kiln_toolchain kiln kiln_cpu kiln_make_probes kilnc)

set(KILN_MPI AUTO CACHE STRING "Whether to build kiln::mpi: ON, OFF, or AUTO for where MPI is found")
if(KILN_MPI STREQUAL "AUTO")
  find_package(MPI 3 QUIET COMPONENTS CXX)
elseif(KILN_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
if(KILN_MPI AND MPI_CXX_FOUND)
  add_subdirectory(src/mpi)
  add_dependencies(kiln_toolchain kiln_mpi)
else()
  message(STATUS "kiln::mpi is left out, since no MPI was found or KILN_MPI is off")
endif()

install(TARGETS kiln EXPORT kiln-${KILN_PLATFORM}-targets)
install(TARGETS kilnc)
install(TARGETS kiln_cpu LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
kiln_install_package(kiln-${KILN_PLATFORM}-targets)
