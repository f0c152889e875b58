find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)
find_program(CALLTAILOR_LIT NAMES lit lit.py REQUIRED NO_DEFAULT_PATH
             PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)
set(CALLTAILOR_TEST_PRELOAD "" CACHE STRING "The runtime that a sanitized plugin needs")

# They link the engine, and nothing of the pipeline.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(calltailor-unit-tests ${unit_tests})
calltailor_configure(calltailor-unit-tests)
# LLVM's include folder may hold libc++abi's cxxabi.h, which does not go with libstdc++.
target_compile_definitions(calltailor-unit-tests PRIVATE GTEST_HAS_CXXABI_H_=0)
target_link_libraries(calltailor-unit-tests PRIVATE
  calltailor-marks-file calltailor-specialize LLVM GTest::gtest_main)
add_test(NAME unit COMMAND calltailor-unit-tests)

set(lit ${CALLTAILOR_LIT} -v --no-progress-bar -Dllvm=${LLVM_VERSION_MAJOR} -Dbuild=${PROJECT_BINARY_DIR}
    -Dtools=${LLVM_TOOLS_BINARY_DIR} -Dpreload=${CALLTAILOR_TEST_PRELOAD})
function(calltailor_add_suite name)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500)
endfunction()

set(copying specialize evaluate follow size run-time whole-program pipelines budgets)
foreach(suite ${copying} implemented-by internalize server machines gpu-calls launches refusals passes differential suggest
              packaging manual examples install)
  calltailor_add_suite(${suite} ${lit} ${suite})
endforeach()
calltailor_add_suite(checked ${lit} -Dmode=checked ${copying})
list(JOIN copying "," suites)
calltailor_add_suite(unmarked support/unmarked.py ${suites} ${lit})
# Only .ci/run runs these.
set_tests_properties(install checked unmarked PROPERTIES LABELS long)
