# Loads the chosen LLVM, and finds the Clang that belongs to it.
include(${CMAKE_CURRENT_LIST_DIR}/ChooseLLVM.cmake)
set(LLVM_DIR "${calltailor_llvm_dir}" CACHE PATH "The folder of LLVMConfig.cmake" FORCE)
find_package(LLVM CONFIG REQUIRED)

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

# LLVM cannot normalize Unicode.
find_package(ICU REQUIRED COMPONENTS uc)
string(REGEX MATCH "^[0-9]+" ICU_VERSION_MAJOR ${ICU_VERSION})
