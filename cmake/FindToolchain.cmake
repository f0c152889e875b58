# Finds the LLVM and Clang to build against: the one in LLVM_DIR, else that of
# the C++ compiler if it is a supported Clang, else the newest supported one.
set(CALLTAILOR_SUPPORTED_MAJORS 22 19)

if(NOT LLVM_DIR)
  set(majors ${CALLTAILOR_SUPPORTED_MAJORS})
  string(REGEX MATCH "^[0-9]+" compiler_major "${CMAKE_CXX_COMPILER_VERSION}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND compiler_major IN_LIST majors)
    list(PREPEND majors ${compiler_major})
  endif()
  list(TRANSFORM majors REPLACE ".+" "/usr/lib/llvm-\\0/lib/cmake/llvm")
  find_path(calltailor_llvm_dir LLVMConfig.cmake PATHS ${majors} NO_DEFAULT_PATH NO_CACHE)
  if(calltailor_llvm_dir)
    set(LLVM_DIR "${calltailor_llvm_dir}" CACHE PATH "The folder of LLVMConfig.cmake" FORCE)
  endif()
endif()

find_package(LLVM CONFIG QUIET)
if(NOT LLVM_FOUND OR NOT LLVM_VERSION_MAJOR IN_LIST CALLTAILOR_SUPPORTED_MAJORS)
  message(FATAL_ERROR
    "calltailor supports LLVM 19 and 22, but found '${LLVM_PACKAGE_VERSION}' in '${LLVM_DIR}'. "
    "Install llvm-22-dev and libclang-22-dev, or set -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()

# Clang's own package insists on files of tools that we do not need.
find_path(calltailor_clang_headers clang/Sema/Sema.h PATHS ${LLVM_INCLUDE_DIRS}
          NO_DEFAULT_PATH NO_CACHE)
find_library(calltailor_clang_library
             NAMES clang-cpp libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
             PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(NOT calltailor_clang_headers OR NOT calltailor_clang_library)
  message(FATAL_ERROR "Clang ${LLVM_VERSION_MAJOR}'s headers or library are missing. "
                      "Install clang-${LLVM_VERSION_MAJOR} and libclang-${LLVM_VERSION_MAJOR}-dev.")
endif()
message(STATUS "calltailor: building for LLVM ${LLVM_PACKAGE_VERSION}")
