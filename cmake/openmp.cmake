# The OpenMP run time of a program that Clang compiles and GCC links. LLVM's serves both compilers'
# code, so under the name of GCC's it also serves the libraries that ask for that.

find_file(KILN_LIBOMP NAMES libomp.so.5 libomp.so HINTS ${LLVM_LIBRARY_DIR})
find_file(KILN_OMP_HEADER omp.h NO_DEFAULT_PATH
          HINTS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include ${LLVM_INCLUDE_DIRS})
if(NOT KILN_LIBOMP OR NOT KILN_OMP_HEADER)
  message(STATUS "OpenMP in projects that use GCC is left out, since LLVM's libomp was not found")
  return()
endif()

set(folder ${KILN_LIBRARY_DIR}/kiln/openmp)
cmake_path(GET KILN_LIBOMP FILENAME name)
file(MAKE_DIRECTORY ${folder})
file(REAL_PATH ${KILN_LIBOMP} library)
file(COPY_FILE ${library} ${folder}/${name} ONLY_IF_DIFFERENT)
file(COPY_FILE ${KILN_OMP_HEADER} ${folder}/omp.h ONLY_IF_DIFFERENT)
file(CREATE_LINK ${name} ${folder}/libgomp.so.1 SYMBOLIC)
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR}/kiln)
