cmake_minimum_required(VERSION 3.24)
project(calltailor VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Clang plugin that specializes, implements and eliminates calls")

include(GNUInstallDirs)
include(cmake/FindToolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(llvm-passes)
add_subdirectory(clang-plugin)

include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()
