# The tour is built by scripts/run, as a user's program would be.

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  add_executable(kiln_cublas_example cublas.cpp)
  kiln_add_kernels(kiln_cublas_example)
  target_link_libraries(kiln_cublas_example PRIVATE CUDA::cublas CUDA::cudart_static)
else()
  message(STATUS "No CUDA toolkit with cuBLAS was found, so examples/cublas.cpp is left out")
endif()

if(TARGET kiln::mpi)
  foreach(name IN ITEMS heat sort)
    add_executable(kiln_mpi_${name} EXCLUDE_FROM_ALL mpi/${name}.cpp)
    kiln_add_kernels(kiln_mpi_${name})
    target_link_libraries(kiln_mpi_${name} PRIVATE kiln::mpi)
  endforeach()
endif()
