calltailor_add_layer(marks-file FOLDER . SOURCES MarksFile.cpp OWN_HEADERS USES common)
target_link_libraries(calltailor-marks-file PRIVATE ICU::uc)

calltailor_add_layer(front-end FOLDER . OWN_HEADERS USES marks-file SOURCES
  Annotations.cpp
  ApplyRules.cpp
  Assignments.cpp
  ASTSupport.cpp
  Attributes.cpp
  CallArguments.cpp
  CompilerCaches.cpp
  ConstantRules.cpp
  Dependencies.cpp
  FindLaunches.cpp
  Guesses.cpp
  ImplementedBy.cpp
  ImplementRules.cpp
  KernelLaunches.cpp
  KeyFields.cpp
  LaunchRows.cpp
  LowerAnnotations.cpp
  LowerImplementations.cpp
  MarkConsumer.cpp
  NamedFunctions.cpp
  NearMisses.cpp
  ParameterMarks.cpp
  RuleValues.cpp
  UnrollHints.cpp)
target_compile_definitions(calltailor-front-end PRIVATE CALLTAILOR_WITH_CLANG)
target_precompile_headers(calltailor-front-end PRIVATE ../common/Compat.h
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/Sema/Sema.h>)

# Only this file sees both the front end and the pipeline.
calltailor_add_plugin(calltailor-plugin calltailor Plugin.cpp)
target_link_libraries(calltailor-plugin PRIVATE calltailor-pipeline calltailor-front-end)

# It replaces Clang's action in every compile that loads it, so it cannot be part of the other.
calltailor_add_plugin(calltailor-thinlto calltailor-thinlto ThinBackEnd.cpp)
target_link_libraries(calltailor-thinlto PRIVATE calltailor-common)
