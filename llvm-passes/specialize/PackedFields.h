// PackedFields.h: the fields of a struct that is passed in registers, where one
// IR argument packs several of them.
#pragma once

#include "llvm-passes/analysis/KnownBytes.h"

#include "llvm/IR/Argument.h"

namespace calltailor {

/// Makes the body see the known bytes of \p Arg as constants.
void fillInFields(llvm::Argument &Arg, const KnownBytes &Bytes);

} // namespace calltailor
