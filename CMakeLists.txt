cmake_minimum_required(VERSION 3.24)
project(calltailor VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Clang plugin that specializes, implements and eliminates calls")

option(CALLTAILOR_BUILD_SUGGEST "Build calltailor-suggest" ${PROJECT_IS_TOP_LEVEL})
option(CALLTAILOR_WERROR "Treat warnings in calltailor's source as errors" OFF)
include(cmake/calltailorUse.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

enable_language(C CXX)
option(CALLTAILOR_ASSERTIONS "Check assertions in every build type" OFF)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
# The interface promises lib/, which GNUInstallDirs would make lib/TRIPLE under /usr.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the plugins go, under the prefix")

include(GNUInstallDirs)
include(cmake/FindToolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(llvm-passes)
add_subdirectory(clang-plugin)
if(CALLTAILOR_BUILD_SUGGEST)
  add_subdirectory(suggest)
endif()

include(cmake/Install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
