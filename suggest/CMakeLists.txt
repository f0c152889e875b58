calltailor_add_layer(suggestions FOLDER . USES marks-file pipeline SOURCES
  Baseline.cpp
  Choose.cpp
  Commands.cpp
  Declarations.cpp
  Dispatch.cpp
  Estimate.cpp
  Fix.cpp
  Hints.cpp
  Include.cpp
  Linked.cpp
  Policy.cpp
  Profile.cpp
  Propose.cpp
  Read.cpp
  Subjects.cpp
  Survey.cpp
  Text.cpp
  Trial.cpp
  Work.cpp
  Write.cpp
  WrittenMarks.cpp)

add_executable(calltailor-suggest Main.cpp)
calltailor_configure(calltailor-suggest)
target_link_libraries(calltailor-suggest PRIVATE calltailor-suggestions ${calltailor_clang_library} LLVM)
file(RELATIVE_PATH headers_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(calltailor-suggest PRIVATE
  CALLTAILOR_HEADERS_FROM_BIN="${headers_from_bin}"
  CALLTAILOR_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
set_target_properties(calltailor-suggest PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS calltailor-suggest)

# The tool looks for the header beside itself, in the build folder too.
configure_file(${PROJECT_SOURCE_DIR}/headers/calltailor/attributes.h
               ${PROJECT_BINARY_DIR}/bin/${headers_from_bin}/calltailor/attributes.h COPYONLY)
