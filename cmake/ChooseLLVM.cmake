# Chooses the LLVM to build against: the one in LLVM_DIR, else that of the C++
# or C compiler if it is a supported Clang, else the newest supported one.
# Sets calltailor_llvm_dir and calltailor_llvm_major, and loads nothing.
set(CALLTAILOR_SUPPORTED_MAJORS 22 19)

set(calltailor_llvm_dir "${LLVM_DIR}")
if(NOT calltailor_llvm_dir)
  unset(calltailor_llvm_dir)
  set(prefixes ${CALLTAILOR_SUPPORTED_MAJORS})
  list(TRANSFORM prefixes PREPEND /usr/lib/llvm-)
  foreach(language C CXX)
    calltailor_major_of(${language} major)
    if(major IN_LIST CALLTAILOR_SUPPORTED_MAJORS)
      file(REAL_PATH "${CMAKE_${language}_COMPILER}" compiler)
      cmake_path(GET compiler PARENT_PATH tools)
      cmake_path(GET tools PARENT_PATH prefix)
      list(PREPEND prefixes /usr/lib/llvm-${major} "${prefix}")
    endif()
  endforeach()
  # The plugin runs on this machine, whatever the project around it builds for.
  find_path(calltailor_llvm_dir LLVMConfig.cmake
            PATHS ${prefixes} ${LLVM_ROOT} ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH /usr/local /usr
            PATH_SUFFIXES lib/cmake/llvm lib64/cmake/llvm
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
endif()

set(calltailor_llvm_major "")
if(EXISTS "${calltailor_llvm_dir}/LLVMConfig.cmake")
  file(STRINGS "${calltailor_llvm_dir}/LLVMConfig.cmake" line REGEX "^set\\(LLVM_VERSION_MAJOR ")
  string(REGEX MATCH "[0-9]+" calltailor_llvm_major "${line}")
endif()
if(NOT calltailor_llvm_major IN_LIST CALLTAILOR_SUPPORTED_MAJORS)
  message(FATAL_ERROR
    "calltailor supports LLVM 19 and 22, but found '${calltailor_llvm_major}' in '${calltailor_llvm_dir}'. "
    "Install llvm-22-dev and libclang-22-dev, or set -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()
