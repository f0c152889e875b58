#pragma once

#include "clang/AST/DeclCXX.h"

namespace calltailor {

/// The name by which a marks file knows a function: qualified by its classes
/// and named namespaces, without inline namespaces or template arguments.
inline std::string ruleName(const clang::FunctionDecl &F) {
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&F);
  std::string Name = F.getNameAsString();
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(F))
    Name = (llvm::isa<clang::CXXDestructorDecl>(F) ? "~" : "") +
           Method->getParent()->getName().str();
  for (const clang::DeclContext *Scope = F.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    const auto *Named = llvm::dyn_cast<clang::NamedDecl>(Scope);
    if (Named && Named->getIdentifier() && !Scope->isInlineNamespace())
      Name.insert(0, Named->getName().str() + "::");
  }
  return Name;
}

} // namespace calltailor
