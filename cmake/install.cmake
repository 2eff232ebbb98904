include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)

install(TARGETS kiln EXPORT kiln-targets)
install(TARGETS kilnc)
install(TARGETS kiln_cpu LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/kiln TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT kiln-targets NAMESPACE kiln:: DESTINATION ${package_dir})

configure_package_config_file(cmake/kiln-config.cmake.in package/kiln-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(package/kiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/kiln-config.cmake
              ${PROJECT_BINARY_DIR}/package/kiln-config-version.cmake cmake/kiln_add_kernels.cmake
        DESTINATION ${package_dir})
