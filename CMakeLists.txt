cmake_minimum_required(VERSION 3.24)
project(calltailor VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Clang plugin that specializes, implements and eliminates calls")

option(CALLTAILOR_BUILD_SUGGEST "Build calltailor-suggest" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  # The interface promises lib/, which GNUInstallDirs would make lib/TRIPLE under /usr.
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the plugins go, under the prefix")
endif()

include(GNUInstallDirs)
include(cmake/FindToolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(llvm-passes)
add_subdirectory(clang-plugin)
if(CALLTAILOR_BUILD_SUGGEST)
  add_subdirectory(suggest)
endif()

include(cmake/calltailorUse.cmake)
calltailor_define_targets(${PROJECT_SOURCE_DIR}/headers ${PROJECT_BINARY_DIR}/lib ${LLVM_VERSION_MAJOR})
# Ninja lets objects wait for a custom target, but not for a library.
add_custom_target(calltailor-plugins COMMAND ${CMAKE_COMMAND} -E true
                  DEPENDS $<TARGET_FILE:calltailor-plugin> $<TARGET_FILE:calltailor-passes>)
add_dependencies(calltailor::calltailor calltailor-plugins)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()
