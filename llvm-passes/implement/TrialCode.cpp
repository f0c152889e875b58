#include "llvm-passes/implement/TrialCode.h"

#include "llvm-passes/support/TrialMachine.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace calltailor {
namespace {

struct Silence final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

} // namespace

std::string compileOnTrial(const Module &M, OptimizationLevel Level) {
  TimeTraceScope Time("calltailor: trial compile");
  SmallString<0> Bitcode, Object;
  raw_svector_ostream BitcodeOut(Bitcode), ObjectOut(Object);
  WriteBitcodeToFile(M, BitcodeOut);
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Silence>());
  std::unique_ptr<Module> Copy =
      expectedToOptional(parseBitcodeFile({Bitcode, "trial"}, Context))
          .value_or(nullptr);
  std::unique_ptr<TargetMachine> Machine =
      Copy ? machineFor(*Copy, Level) : nullptr;
  if (!Machine)
    return "";
  StripDebugInfo(*Copy);
  legacy::PassManager CodeGen;
  if (Machine->addPassesToEmitFile(CodeGen, ObjectOut, nullptr,
                                   CodeGenFileType::ObjectFile))
    return "";
  CodeGen.run(*Copy);
  return Object.str().str();
}

StringSet<> symbolsNeededBy(ArrayRef<Function *> Functions,
                            OptimizationLevel Level) {
  if (Functions.empty())
    return {};
  Module &M = *Functions.front()->getParent();
  DenseSet<const GlobalValue *> Wanted(Functions.begin(), Functions.end());
  ValueToValueMapTy Map;
  // Constant data stays, as the back end may fold it, unless it names a
  // function.
  std::unique_ptr<Module> Part =
      CloneModule(M, Map, [&](const GlobalValue *Global) {
        const auto *Data = dyn_cast<GlobalVariable>(Global);
        return Wanted.contains(Global) ||
               (Data && Data->isConstant() && Data->hasInitializer() &&
                isa<ConstantData>(Data->getInitializer()));
      });
  for (GlobalVariable &Data : make_early_inc_range(Part->globals()))
    if (Data.use_empty())
      Data.eraseFromParent();
  for (GlobalIFunc &Chosen : make_early_inc_range(Part->ifuncs())) {
    Chosen.replaceAllUsesWith(Function::Create(
        FunctionType::get(Type::getVoidTy(M.getContext()), false),
        GlobalValue::ExternalLinkage, Chosen.getAddressSpace(), "chosen",
        Part.get()));
    Chosen.eraseFromParent();
  }

  std::string Bytes = compileOnTrial(*Part, Level);
  StringSet<> Found;
  std::unique_ptr<object::ObjectFile> Object =
      expectedToOptional(object::ObjectFile::createObjectFile({Bytes, "trial"}))
          .value_or(nullptr);
  if (!Object)
    return Found;
  for (const object::SymbolRef &Symbol : Object->symbols())
    if ((expectedToOptional(Symbol.getFlags()).value_or(0) &
         object::SymbolRef::SF_Undefined) != 0) {
      StringRef Name = expectedToOptional(Symbol.getName()).value_or("");
      Found.insert(
          Name.substr(M.getDataLayout().getGlobalPrefix() != 0 ? 1 : 0));
    }
  return Found;
}

} // namespace calltailor
