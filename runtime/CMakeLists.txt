# The small library sees no header of LLVM, and is the same for every major.
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
add_library(calltailor-rt SHARED ${library_sources})
calltailor_configure(calltailor-rt WITHOUT_LLVM)
calltailor_show_folder(calltailor-rt library)
target_include_directories(calltailor-rt PRIVATE ${PROJECT_BINARY_DIR}/layers/calltailor-common
                           PUBLIC ${PROJECT_SOURCE_DIR}/headers)
find_package(Threads REQUIRED)
target_link_libraries(calltailor-rt PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
# It needs nothing of C++ at run time, which would only make each program start later.
target_compile_options(calltailor-rt PRIVATE -fno-exceptions -fno-rtti)
# Copies outlive a dlclose, and lazy binding takes the loader's lock.
target_link_options(calltailor-rt PRIVATE -static-libgcc LINKER:--as-needed,-z,nodelete,-z,now
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library.map LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/library.ld)
# gdb ignores a copy that lies within a section. The sections before and after it keep the segment at its size.
add_custom_command(TARGET calltailor-rt POST_BUILD
                   COMMAND ${CMAKE_OBJCOPY} --remove-section=.calltailor.code $<TARGET_FILE:calltailor-rt>)

# Nor does the compiler's process, until it opens an engine. It lies beside the library.
file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
add_executable(calltailor-compiler ${compiler_sources})
calltailor_configure(calltailor-compiler WITHOUT_LLVM)
calltailor_show_folder(calltailor-compiler compiler)
target_include_directories(calltailor-compiler PRIVATE ${PROJECT_BINARY_DIR}/layers/calltailor-common)
target_link_libraries(calltailor-compiler PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(calltailor-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)

# Unlike a plugin, the engine brings its LLVM.
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(calltailor-jit MODULE ${engine_sources})
calltailor_configure(calltailor-jit)
calltailor_show_folder(calltailor-jit engine)
target_precompile_headers(calltailor-jit REUSE_FROM calltailor-common)
set_target_properties(calltailor-jit PROPERTIES PREFIX "" OUTPUT_NAME calltailor-jit-${LLVM_VERSION_MAJOR}
                      INSTALL_RPATH ${LLVM_LIBRARY_DIR})
target_link_libraries(calltailor-jit PRIVATE calltailor-machine LLVM)
target_link_options(calltailor-jit PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine.map LINKER:-Bsymbolic,-z,now)
