# What FetchContent and add_subdirectory get. The plugin is loaded by the
# compiler, so nothing of the parent may reach it: neither sanitizers, another
# standard library and -Werror, nor a toolchain for another machine. Flags have
# too many ways into a subdirectory, so the plugin gets a build of its own.
include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/ChooseLLVM.cmake)

set(outputs ${PROJECT_BINARY_DIR}/lib/calltailor-${calltailor_llvm_major}.so
            ${PROJECT_BINARY_DIR}/lib/calltailor-passes-${calltailor_llvm_major}.so)
if(CALLTAILOR_BUILD_JIT)
  list(APPEND outputs ${PROJECT_BINARY_DIR}/lib/libcalltailor-rt.so)
endif()
if(CALLTAILOR_BUILD_SUGGEST)
  list(APPEND outputs ${PROJECT_BINARY_DIR}/bin/calltailor-suggest)
endif()

# The Clang that will load the plugin is sure to be able to build it.
set(compilers "")
find_program(calltailor_clang clang PATHS "${calltailor_llvm_dir}/../../../bin"
             NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(calltailor_clang)
  set(compilers -DCMAKE_C_COMPILER=${calltailor_clang} -DCMAKE_CXX_COMPILER=${calltailor_clang}++)
endif()

set(own_build ${PROJECT_BINARY_DIR}/build)
set(build ${CMAKE_COMMAND} --build ${own_build} --config Release)
if(CMAKE_GENERATOR STREQUAL "Unix Makefiles")
  set(build "$(MAKE)") # This hands the job slots on.
endif()
ExternalProject_Add(calltailor-plugins
  PREFIX ${PROJECT_BINARY_DIR}/steps
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${own_build}
  CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS
    --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
    ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${own_build} -G ${CMAKE_GENERATOR} ${compilers}
    -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release -DCMAKE_CONFIGURATION_TYPES=Release
    -DLLVM_DIR=${calltailor_llvm_dir} -DBUILD_TESTING=OFF -DCALLTAILOR_WERROR=${CALLTAILOR_WERROR}
    -DCALLTAILOR_BUILD_SUGGEST=${CALLTAILOR_BUILD_SUGGEST} -DCALLTAILOR_BUILD_JIT=${CALLTAILOR_BUILD_JIT}
    --no-warn-unused-cli
  BUILD_COMMAND ${build}
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR
    ${CMAKE_COMMAND} --install ${own_build} --config Release --prefix ${PROJECT_BINARY_DIR}
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${outputs}
  INSTALL_COMMAND "")

calltailor_define_targets(${PROJECT_SOURCE_DIR}/headers ${PROJECT_BINARY_DIR}/lib ${calltailor_llvm_major})
add_dependencies(calltailor::calltailor calltailor-plugins)
if(CALLTAILOR_BUILD_JIT)
  calltailor_define_jit_target(${PROJECT_BINARY_DIR}/lib)
  add_dependencies(calltailor::jit calltailor-plugins)
endif()
