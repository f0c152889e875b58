# What the targets of the project are compiled with. Nothing here is global.
add_library(calltailor-settings INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_include_directories(calltailor-settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(calltailor-settings INTERFACE ${llvm_definitions})
target_compile_options(calltailor-settings INTERFACE
  -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

function(calltailor_configure target)
  if(NOT "WITHOUT_LLVM" IN_LIST ARGN)
    target_link_libraries(${target} PRIVATE calltailor-settings)
  endif()
  target_compile_definitions(${target} PRIVATE CALLTAILOR_RELEASE="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${CALLTAILOR_WERROR}>:-Werror>
    $<$<BOOL:${CALLTAILOR_ASSERTIONS}>:-UNDEBUG>
    # A package may update a header to an older time, which the build would not notice.
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
    # GCC reports these from inside LLVM's headers once they are inlined.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overread>)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin UNITY_BUILD_MODE GROUP)
  # Clang and LLVM have classes of the same name, so a unity build keeps their users apart.
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} uses REGEX "^using namespace (clang|llvm);")
    string(REGEX MATCHALL "clang|llvm" group "${uses}")
    string(JOIN _ group all ${group})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Puts one folder of the project on the include path, under its full name.
function(calltailor_show_folder target folder)
  file(REAL_PATH ${folder} folder)
  file(REAL_PATH ${PROJECT_SOURCE_DIR} root)
  file(RELATIVE_PATH included_as ${root} ${folder})
  set(view ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET included_as PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${folder} ${view}/${included_as} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view})
endfunction()

# A library of the files in a folder, by default the one of its name. It links
# only the layers that it USES, and only their headers are on its include path,
# so that a wrong dependency fails the build.
function(calltailor_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer OWN_HEADERS FOLDER "SOURCES;USES")
  if(NOT layer_FOLDER)
    set(layer_FOLDER ${name})
  endif()
  file(REAL_PATH ${layer_FOLDER} folder)
  if(NOT layer_SOURCES)
    file(GLOB layer_SOURCES CONFIGURE_DEPENDS ${folder}/*.cpp)
  endif()
  add_library(calltailor-${name} STATIC ${layer_SOURCES})
  calltailor_configure(calltailor-${name})
  calltailor_show_folder(calltailor-${name} ${folder})

  list(TRANSFORM layer_USES PREPEND calltailor-)
  target_link_libraries(calltailor-${name} PUBLIC ${layer_USES})
  if(layer_USES AND NOT layer_OWN_HEADERS)
    target_precompile_headers(calltailor-${name} REUSE_FROM calltailor-common)
  endif()
endfunction()

# A plugin links no LLVM library: it uses those of the program that loads it.
function(calltailor_add_plugin target name)
  add_library(${target} MODULE ${ARGN} ${PROJECT_SOURCE_DIR}/common/HostCheck.cpp)
  calltailor_configure(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}-${LLVM_VERSION_MAJOR})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endfunction()
