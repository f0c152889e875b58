// ComparedFields.h: fields that a caller has just found equal to a constant.
//
//   if (message->type == &point)
//     pack(message);                   here the field is &point
#pragma once

#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/support/Host.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// What is so known of the bytes from \p Pointer on, when \p Call starts.
KnownBytes findComparedFields(llvm::CallBase &Call, llvm::Value &Pointer,
                              Host &Client);

} // namespace calltailor
