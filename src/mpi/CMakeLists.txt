# kiln::mpi. It is a library of its own, so that no other program links with MPI.

kiln_sources(mpi_sources .)
add_library(kiln_mpi STATIC ${mpi_sources})
add_library(kiln::mpi ALIAS kiln_mpi)
kiln_library_target(kiln_mpi)
target_link_libraries(kiln_mpi PUBLIC kiln MPI::MPI_CXX)
target_compile_definitions(kiln_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_target_properties(kiln_mpi PROPERTIES EXPORT_NAME mpi ARCHIVE_OUTPUT_DIRECTORY ${KILN_LIBRARY_DIR})

# What kilnc adds to the link of a program that uses it.
set(link_options ${KILN_LIBRARY_DIR}/kiln/mpi/link.rsp)
separate_arguments(words UNIX_COMMAND "${MPI_CXX_LINK_FLAGS}")
list(APPEND words ${MPI_CXX_LIBRARIES})
list(JOIN words "\n" lines)
file(CONFIGURE OUTPUT ${link_options} CONTENT "@lines@\n" @ONLY)

install(TARGETS kiln_mpi EXPORT kiln-mpi-targets)
install(EXPORT kiln-mpi-targets NAMESPACE kiln:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
install(FILES ${link_options} DESTINATION ${CMAKE_INSTALL_LIBDIR}/kiln/mpi)
