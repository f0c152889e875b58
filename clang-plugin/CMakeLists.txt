add_library(calltailor-marks-file OBJECT MarksFile.cpp)
calltailor_configure(calltailor-marks-file)

calltailor_add_plugin(calltailor-plugin calltailor
  ApplyRules.cpp
  ASTSupport.cpp
  Attributes.cpp
  CallArguments.cpp
  ImplementedBy.cpp
  LowerAnnotations.cpp
  MarkConsumer.cpp
  ParameterMarks.cpp
  Plugin.cpp)
target_link_libraries(calltailor-plugin PRIVATE calltailor-marks-file)
target_compile_definitions(calltailor-plugin PRIVATE CALLTAILOR_WITH_CLANG)
target_precompile_headers(calltailor-plugin PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/Sema/Sema.h>)
