include(CMakePackageConfigHelpers)

# Installs the headers and the CMake package. The builds for all platforms go into one
# prefix, where they differ only in their `targets`.
function(kiln_install_package targets)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
  install(DIRECTORY include/kiln TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(EXPORT ${targets} NAMESPACE kiln:: DESTINATION ${package_dir})

  configure_package_config_file(cmake/kiln-config.cmake.in package/kiln-config.cmake
                                INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR)
  write_basic_package_version_file(package/kiln-config-version.cmake COMPATIBILITY AnyNewerVersion
                                   ARCH_INDEPENDENT)
  install(FILES ${PROJECT_BINARY_DIR}/package/kiln-config.cmake
                ${PROJECT_BINARY_DIR}/package/kiln-config-version.cmake cmake/kiln_add_kernels.cmake
          DESTINATION ${package_dir})
endfunction()
