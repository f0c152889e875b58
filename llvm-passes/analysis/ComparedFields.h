// ComparedFields.h: fields that a caller has just found equal to a constant.
//
//   if (message->type == &point)
//     pack(message);                   here the field is &point
#pragma once

#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// What is so known of the bytes from \p Pointer on, when \p Call starts.
KnownBytes findComparedFields(llvm::CallBase &Call, llvm::Value &Pointer);

/// A pointer that equals the start of an object may be the end of the one
/// before. This forgets those in \p Bytes that the function of \p Formal might
/// go back from, before a read has shown that they point into the object.
void forgetPossibleEnds(KnownBytes &Bytes, llvm::Argument &Formal,
                        PointerAccessCache &Accesses);

} // namespace calltailor
