// Calls.h: questions about calls, and the one way in which a pass makes one.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// The function that a call reaches, through aliases that the linker cannot
/// replace, even if the call has another type. Null for an indirect call.
llvm::Function *directCallee(const llvm::CallBase &Call);
/// The calls for which directCallee gives \p F.
llvm::SmallVector<llvm::CallBase *> directCallsOf(llvm::Function &F);
/// The parameter of a local function that gets argument \p ArgNo of \p Call, if
/// the callee only hands it to that function, as the OpenMP runtime does to a
/// region.
llvm::Argument *callbackParameter(const llvm::CallBase &Call, unsigned ArgNo);
/// The parameter of \p Target, which \p Call runs in either way, that gets
/// argument \p ArgNo. Null if there is none.
llvm::Argument *parameterFor(const llvm::CallBase &Call, unsigned ArgNo,
                             llvm::Function &Target);

bool callMatches(const llvm::CallBase &Call, const llvm::Function &Callee);

/// Whether \p I is a call, and neither an intrinsic nor inline assembly.
bool isRealCall(const llvm::Instruction &I);
llvm::SmallVector<llvm::CallBase *> realCallsIn(llvm::Function &F);

bool hasMustTailCall(const llvm::Function &F);
/// Whether GPU threads must reach \p I together, as they must a barrier.
bool isConvergent(const llvm::Instruction &I);
/// Whether \p I is __builtin_constant_p, __builtin_object_size or
/// __builtin_allow_runtime_check.
bool asksOptimizer(const llvm::Instruction &I);

/// Makes a call with all that its callee and its place demand: the convention,
/// the attributes of the arguments, a funclet bundle, strictfp and a location.
llvm::CallInst *createCall(llvm::IRBuilderBase &Builder,
                           llvm::FunctionCallee Callee,
                           llvm::ArrayRef<llvm::Value *> Args);

/// Removes what a front end has said of \p Call because it goes to the library,
/// as that operator new touches no variable.
void dropLibraryKnowledge(llvm::CallBase &Call);

/// Sends \p Call to a function of its callee's type, which LLVM knows nothing
/// of by name.
void retarget(llvm::CallBase &Call, llvm::Function &To);

/// Assembly that is no instruction, and gives back \p V in a way that LLVM
/// cannot see through. \p Purpose becomes its comment.
llvm::CallInst *createIdentity(llvm::IRBuilderBase &Builder, llvm::Value &V,
                               llvm::StringRef Purpose);
/// The operand of such a call, or null.
llvm::Value *operandOfIdentity(llvm::Value &V, llvm::StringRef Purpose);

/// Leaves \p F with one empty block, and everything else that it had.
llvm::BasicBlock *clearBody(llvm::Function &F);
/// Ends \p Block by returning what \p Target gives for \p Args.
llvm::CallInst *returnCallOf(llvm::Function &Target,
                             llvm::ArrayRef<llvm::Value *> Args,
                             llvm::BasicBlock &Block);
/// The same for the arguments of the block's own function.
llvm::CallInst *forwardTo(llvm::Function &Target, llvm::BasicBlock &Block);

} // namespace calltailor
