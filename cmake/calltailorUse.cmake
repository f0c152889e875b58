# What a project gets from find_package(calltailor) and from FetchContent alike.
cmake_policy(PUSH)
cmake_policy(VERSION 3.24)

# A generator expression for the sources that get the plugin of MAJOR. CUDA may
# have another compiler than the rest, and then builds without it.
function(calltailor_served_sources major result)
  math(EXPR next "${major} + 1")
  set(${result} "$<OR:$<COMPILE_LANGUAGE:C,CXX,HIP>,$<AND:$<COMPILE_LANG_AND_ID:CUDA,Clang>,\
$<VERSION_GREATER_EQUAL:$<CUDA_COMPILER_VERSION>,${major}>,$<VERSION_LESS:$<CUDA_COMPILER_VERSION>,${next}>>>" PARENT_SCOPE)
endfunction()

# Marks code of TARGET from files. A change of a file changes the command line,
# which is what makes a compiler cache notice it.
function(calltailor_add_marks target)
  get_property(major TARGET calltailor::calltailor PROPERTY CALLTAILOR_LLVM_MAJORS)
  calltailor_served_sources(${major} served)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    file(SHA256 "${file}" stamp)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    target_compile_options(${target} PRIVATE
      "$<${served}:-fplugin-arg-calltailor-marks=${file};-fplugin-arg-calltailor-stamp=${stamp}>")
  endforeach()
endfunction()

function(calltailor_major_of language result)
  set(major "")
  if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  endif()
  set(${result} "${major}" PARENT_SCOPE)
endfunction()

# The targets whose usage requirements reach TARGET.
function(calltailor_libraries_of target result)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(pending)
    list(POP_FRONT pending library)
    if(TARGET "${library}" AND NOT library IN_LIST seen)
      list(APPEND seen "${library}")
      get_property(more TARGET "${library}" PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${more})
    endif()
  endwhile()
  set(${result} "${seen}" PARENT_SCOPE)
endfunction()

function(calltailor_check_target target majors)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  foreach(language C CXX HIP CUDA)
    list(JOIN CMAKE_${language}_SOURCE_FILE_EXTENSIONS "|" extensions)
    string(REPLACE "+" "\\+" extensions "${extensions}")
    calltailor_major_of(${language} major)
    if(extensions AND sources MATCHES "\\.(${extensions})(;|$)" AND NOT major IN_LIST majors)
      list(JOIN majors " or " wanted)
      set(severity FATAL_ERROR)
      if(language STREQUAL "CUDA")
        set(severity WARNING)
      endif()
      message(${severity}
        "${target} links calltailor::calltailor, which needs Clang ${wanted}, but its ${language} "
        "compiler is ${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}. "
        "Use that Clang, or link calltailor::headers, which works with any compiler.")
    endif()
  endforeach()
endfunction()

# Runs when the whole project has been read, since only a target that links the
# plugin needs the right compiler, and flags may be set after find_package.
function(calltailor_check_directory directory)
  get_property(majors TARGET calltailor::calltailor PROPERTY CALLTAILOR_LLVM_MAJORS)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  get_directory_property(types DIRECTORY "${directory}" DEFINITION CMAKE_CONFIGURATION_TYPES)
  foreach(target IN LISTS targets)
    calltailor_libraries_of(${target} libraries)
    if(calltailor::calltailor IN_LIST libraries)
      calltailor_check_target(${target} "${majors}")
    endif()
    get_property(flags TARGET ${target} PROPERTY COMPILE_OPTIONS)
    foreach(library IN LISTS libraries)
      get_property(more TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
      list(APPEND flags ${more})
    endforeach()
    foreach(type "" ${CMAKE_BUILD_TYPE} ${types})
      string(TOUPPER "${type}" suffix)
      string(REGEX REPLACE "^(.)(.*)" "_\\1\\2" suffix "${suffix}")
      get_directory_property(c_flags DIRECTORY "${directory}" DEFINITION CMAKE_C_FLAGS${suffix})
      get_directory_property(cxx_flags DIRECTORY "${directory}" DEFINITION CMAKE_CXX_FLAGS${suffix})
      if("${c_flags} ${cxx_flags} ${flags}" MATCHES "-flto")
        set_property(TARGET ${target} PROPERTY CALLTAILOR_LTO${suffix} ON)
      endif()
    endforeach()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    calltailor_check_directory("${child}")
  endforeach()
endfunction()

# It works with any compiler, since it does not add the plugin.
function(calltailor_define_jit_target library_dir)
  if(NOT TARGET calltailor::jit)
    add_library(calltailor::jit SHARED IMPORTED GLOBAL)
    set_target_properties(calltailor::jit PROPERTIES
      IMPORTED_LOCATION "${library_dir}/libcalltailor-rt.so" IMPORTED_SONAME libcalltailor-rt.so
      INTERFACE_LINK_LIBRARIES calltailor::headers)
  endif()
endfunction()

function(calltailor_define_targets include_dir library_dir majors)
  if(TARGET calltailor::headers)
    return()
  endif()
  add_library(calltailor::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(calltailor::headers INTERFACE "${include_dir}")

  list(GET majors 0 chosen)
  foreach(language CUDA HIP CXX C)
    calltailor_major_of(${language} major)
    if(major IN_LIST majors)
      set(chosen ${major})
    endif()
  endforeach()
  set(passes "${library_dir}/calltailor-passes-${chosen}.so")
  set(lto "$<OR:$<BOOL:$<TARGET_PROPERTY:CALLTAILOR_LTO>>,\
$<BOOL:$<TARGET_PROPERTY:CALLTAILOR_LTO_$<UPPER_CASE:$<CONFIG>>>>,\
$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>,\
$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION_$<UPPER_CASE:$<CONFIG>>>>>")
  calltailor_served_sources(${chosen} served)
  add_library(calltailor::calltailor INTERFACE IMPORTED GLOBAL)
  set_target_properties(calltailor::calltailor PROPERTIES
    CALLTAILOR_LLVM_MAJORS ${chosen}
    INTERFACE_LINK_LIBRARIES calltailor::headers
    INTERFACE_COMPILE_OPTIONS
      "$<${served}:-fplugin=${library_dir}/calltailor-${chosen}.so>"
    # lld leaves the plugin out of the keys of its ThinLTO cache, but not -mllvm options.
    INTERFACE_LINK_OPTIONS
      "$<${lto}:-fuse-ld=lld;LINKER:--load-pass-plugin=${passes};LINKER:-mllvm=-load=${passes}>"
    INTERFACE_LINK_DEPENDS "$<${lto}:${passes}>")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
                 CALL calltailor_check_directory "${CMAKE_SOURCE_DIR}")
endfunction()

cmake_policy(POP)
