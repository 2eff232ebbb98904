# One program starts the others with mpirun. Without MPI it says that it has skipped them.
kiln_add_unoptimized_test(kiln_mpi_tests mpirun_test.cpp)
kiln_add_kernels(kiln_mpi_tests)
target_compile_definitions(
  kiln_mpi_tests PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_BUILD_DIR="${PROJECT_BINARY_DIR}"
                         KILN_COMPILER="${CMAKE_CXX_COMPILER}" KILN_C_COMPILER="${CMAKE_C_COMPILER}")
if(NOT TARGET kiln::mpi)
  return()
endif()

add_executable(kiln_mpi_ranks ranks_test.cpp failures.cpp)
kiln_internal_target(kiln_mpi_ranks)
kiln_add_kernels(kiln_mpi_ranks)
target_include_directories(kiln_mpi_ranks PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(kiln_mpi_ranks PRIVATE -O0)
target_compile_definitions(kiln_mpi_ranks PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(kiln_mpi_ranks PRIVATE kiln::mpi GTest::gmock)

add_dependencies(kiln_mpi_tests kiln_mpi_ranks)
target_compile_definitions(kiln_mpi_tests PRIVATE KILN_MPIRUN="${MPIEXEC_EXECUTABLE}")
if(KILN_BUILD_EXAMPLES)
  add_dependencies(kiln_mpi_tests kiln_mpi_heat kiln_mpi_sort)
endif()
