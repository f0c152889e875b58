# The install tree and the Debian package. Every path in them is relative.
include(CMakePackageConfigHelpers)

install(TARGETS calltailor-plugin calltailor-passes calltailor-thinlto LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
set(pkg_config_files calltailor)
if(CALLTAILOR_BUILD_JIT)
  install(TARGETS calltailor-rt calltailor-compiler calltailor-jit DESTINATION ${CMAKE_INSTALL_LIBDIR})
  list(APPEND pkg_config_files calltailor-jit)
endif()
install(DIRECTORY headers/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(manual_dir ${CMAKE_INSTALL_DATADIR}/doc/calltailor-${LLVM_VERSION_MAJOR})
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${manual_dir})
install(DIRECTORY docs examples DESTINATION ${manual_dir} PATTERN ".*" EXCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/calltailor)
configure_package_config_file(cmake/calltailorConfig.cmake.in calltailorConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(calltailorConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/calltailorUse.cmake ${PROJECT_BINARY_DIR}/calltailorConfig.cmake
              ${PROJECT_BINARY_DIR}/calltailorConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH headers_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name IN LISTS pkg_config_files)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME calltailor-${LLVM_VERSION_MAJOR})
set(CPACK_PACKAGE_CONTACT "calltailor maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, libclang-cpp${LLVM_VERSION_MAJOR}, \
libllvm${LLVM_VERSION_MAJOR}, libc6, libgcc-s1, libicu${ICU_VERSION_MAJOR}, libstdc++6")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lld-${LLVM_VERSION_MAJOR})
# The packages for all majors hold the same headers, run-time library, CMake package and tool name.
set(others ${CALLTAILOR_SUPPORTED_MAJORS})
list(REMOVE_ITEM others ${LLVM_VERSION_MAJOR})
list(TRANSFORM others PREPEND calltailor-)
list(JOIN others ", " CPACK_DEBIAN_PACKAGE_REPLACES)
include(CPack)
