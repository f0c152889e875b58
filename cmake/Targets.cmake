# What every target of the project is compiled with. Nothing here is global.
add_library(calltailor-settings INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_include_directories(calltailor-settings INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(calltailor-settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(calltailor-settings INTERFACE
  ${llvm_definitions} CALLTAILOR_VERSION="${PROJECT_VERSION}")
target_compile_options(calltailor-settings INTERFACE
  -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

function(calltailor_configure target)
  target_link_libraries(${target} PRIVATE calltailor-settings)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${CALLTAILOR_WERROR}>:-Werror>
    # GCC reports these from inside LLVM's headers once they are inlined.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overread>)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# A plugin links no LLVM library: it uses those of the program that loads it.
function(calltailor_add_plugin target name)
  add_library(${target} MODULE ${ARGN})
  calltailor_configure(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}-${LLVM_VERSION_MAJOR})
  target_link_libraries(${target} PRIVATE calltailor-common calltailor-pass-objects)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endfunction()
