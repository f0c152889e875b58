#pragma once

#include "clang/Basic/ParsedAttrInfo.h"

namespace calltailor {

/// An attribute with the GNU, the bare and the clang:: spelling.
class AttributeSyntax : public clang::ParsedAttrInfo {
public:
  AttributeSyntax(const char *Name, bool TakesArguments)
      : Name(Name), Scoped(std::string("clang::") + Name),
        Forms{{Info::AS_GNU, Name},
              {Info::AS_CXX11, Name},
              {Info::AS_C23, Name},
              {Info::AS_CXX11, Scoped.c_str()},
              {Info::AS_C23, Scoped.c_str()}} {
    constexpr unsigned AnyNumber = 15; // The field's largest value means that.
    OptArgs = TakesArguments ? AnyNumber : 0;
    Spellings = Forms;
  }

protected:
  const char *Name;

private:
  using Info = clang::AttributeCommonInfo;

  std::string Scoped;
  Spelling Forms[5];
};

} // namespace calltailor
