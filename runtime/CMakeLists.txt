# The small library sees no header of LLVM, and is the same for every major.
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
add_library(calltailor-rt SHARED ${library_sources})
calltailor_configure(calltailor-rt WITHOUT_LLVM)
calltailor_show_folder(calltailor-rt library)
target_include_directories(calltailor-rt PRIVATE ${PROJECT_BINARY_DIR}/layers/calltailor-common
                           PUBLIC ${PROJECT_SOURCE_DIR}/headers)
find_package(Threads REQUIRED)
target_link_libraries(calltailor-rt PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Copies and exit handlers outlive a dlclose, and lazy binding takes stack.
target_link_options(calltailor-rt PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library.map LINKER:-z,nodelete,-z,now)

# Unlike a plugin, the engine brings its LLVM, and must not use another's.
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(calltailor-jit MODULE ${engine_sources})
calltailor_configure(calltailor-jit)
calltailor_show_folder(calltailor-jit engine)
target_precompile_headers(calltailor-jit REUSE_FROM calltailor-common)
set_target_properties(calltailor-jit PROPERTIES PREFIX "" OUTPUT_NAME calltailor-jit-${LLVM_VERSION_MAJOR}
                      INSTALL_RPATH ${LLVM_LIBRARY_DIR})
target_link_libraries(calltailor-jit PRIVATE calltailor-specialize LLVM ${CMAKE_DL_LIBS})
target_link_options(calltailor-jit PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine.map LINKER:-Bsymbolic,-z,now)
