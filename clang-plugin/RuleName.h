#pragma once

#include "clang/AST/DeclCXX.h"

namespace calltailor {

/// The name by which a marks file knows a function or a variable: qualified by
/// its classes and named namespaces, without inline namespaces or template
/// arguments.
inline std::string ruleName(const clang::ValueDecl &D) {
  std::string Name = D.getNameAsString();
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(D))
    Name = (llvm::isa<clang::CXXDestructorDecl>(D) ? "~" : "") +
           llvm::cast<clang::CXXMethodDecl>(D).getParent()->getName().str();
  for (const clang::DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    const auto *Named = llvm::dyn_cast<clang::NamedDecl>(Scope);
    if (Named && Named->getIdentifier() && !Scope->isInlineNamespace())
      Name.insert(0, Named->getName().str() + "::");
  }
  return Name;
}

} // namespace calltailor
