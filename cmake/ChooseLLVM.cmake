# Chooses the LLVM to build against: the one in LLVM_DIR, else that of the C++
# or C compiler if it is Clang, else the newest supported one.
# Sets calltailor_llvm_dir and calltailor_llvm_major, and loads nothing.
set(CALLTAILOR_SUPPORTED_MAJORS 22 21 20 19)
list(GET CALLTAILOR_SUPPORTED_MAJORS 0 newest)
list(GET CALLTAILOR_SUPPORTED_MAJORS -1 oldest)

set(prefixes ${CALLTAILOR_SUPPORTED_MAJORS})
list(TRANSFORM prefixes PREPEND /usr/lib/llvm-)
set(compiler_major "")
foreach(language HIP C CXX)
  calltailor_major_of(${language} major)
  if(major)
    set(compiler_major ${major})
  endif()
  if(major GREATER_EQUAL oldest)
    file(REAL_PATH "${CMAKE_${language}_COMPILER}" compiler)
    cmake_path(GET compiler PARENT_PATH tools)
    cmake_path(GET tools PARENT_PATH prefix)
    list(PREPEND prefixes "${prefix}" /usr/lib/llvm-${major} /usr/lib64/llvm${major})
  endif()
endforeach()

set(calltailor_llvm_dir "${LLVM_DIR}")
if(NOT calltailor_llvm_dir)
  unset(calltailor_llvm_dir)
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
if(NOT calltailor_llvm_major GREATER_EQUAL oldest)
  message(FATAL_ERROR
    "calltailor supports LLVM ${oldest} to ${newest}, but found '${calltailor_llvm_major}' in '${calltailor_llvm_dir}'. "
    "Install llvm-${newest}-dev and libclang-${newest}-dev, or set -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()
if(calltailor_llvm_major GREATER newest)
  message(WARNING "calltailor is tested with LLVM ${oldest} to ${newest}. Trying LLVM ${calltailor_llvm_major}.")
endif()
if(compiler_major AND NOT compiler_major EQUAL calltailor_llvm_major)
  message(WARNING
    "The compiler is Clang ${compiler_major}, but calltailor is built for LLVM ${calltailor_llvm_major} from "
    "'${calltailor_llvm_dir}', and will not load in it. For that compiler, install its LLVM's and Clang's "
    "development files, and set -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()
