#include "runtime/engine/Files.h"

#include "common/IRMarks.h"
#include "llvm-passes/specialize/PackedFields.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <fcntl.h>

using namespace llvm;

namespace calltailor::jit {

void writePerfMap(StringRef Image, int Process) {
  std::string Lines;
  auto File = cantFail(object::ELF64LEObjectFile::create({Image, ""}));
  for (object::ELFSymbolRef Symbol : File.symbols())
    if (Symbol.getELFType() == ELF::STT_FUNC && Symbol.getSize() > 0)
      Lines += formatv("{0:x-} {1:x-} {2}\n", cantFail(Symbol.getAddress()),
                       Symbol.getSize(), demangle(cantFail(Symbol.getName())));
  // Anyone may have put a link there.
  int Map = open(formatv("/tmp/perf-{0}.map", Process).str().c_str(),
                 O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (Map < 0)
    return;
  std::ignore = write(Map, Lines.data(), Lines.size());
  close(Map);
}

static void addCallWithKey(Function &Marked, const Key &Known,
                           ValueToValueMapTy &Map) {
  Module &M = *Marked.getParent();
  Function *Caller =
      Function::Create(Marked.getFunctionType(), GlobalValue::ExternalLinkage,
                       "calltailor.request", M);
  CallInst &Call =
      *forwardTo(Marked, *BasicBlock::Create(M.getContext(), "", Caller));
  for (const ArgumentFact &Fact : Known.facts()) {
    Constant *C = MapValue(Fact.C, Map);
    Argument &Own = *Caller->getArg(Fact.ArgNo);
    Marked.addParamAttr(Fact.ArgNo,
                        Attribute::get(M.getContext(), marks::Specialize));
    if (Fact.Is == ArgumentFact::Kind::Value) {
      Call.setArgOperand(Fact.ArgNo, C);
    } else if (Fact.Is == ArgumentFact::Kind::Fields) {
      fillInFields(Own, KnownBytes(*C, M.getDataLayout()));
    } else {
      IRBuilder<> Builder(&Call);
      uint64_t Size = storeSize(C->getType(), M.getDataLayout());
      AllocaInst *Local = Builder.CreateAlloca(C->getType());
      Local->setAlignment(Marked.getParamAlign(Fact.ArgNo).value_or(Align(16)));
      Builder.CreateMemCpy(Local, Align(1), &Own, Align(1), Size);
      for (auto [Offset, Part] : knownPartsOf(*C, M.getDataLayout()))
        Builder.CreateAlignedStore(
            Part,
            Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Local, Offset),
            Align(1));
      Call.setArgOperand(Fact.ArgNo, Local);
      Call.setTailCall(false);
    }
  }
  for (Argument &Arg : Marked.args())
    Marked.removeParamAttr(Arg.getArgNo(), marks::Jit);
}

Error dumpRequest(Function &Marked, const Key &Known, StringRef Folder,
                  StringRef Name) {
  ValueToValueMapTy Map;
  std::unique_ptr<Module> M = CloneModule(*Marked.getParent(), Map);
  addCallWithKey(cast<Function>(*Map[&Marked]), Known, Map);
  return dumpModule(*M, Folder, Name);
}

Error dumpModule(const Module &M, StringRef Folder, StringRef Name) {
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createFileError(Folder, Failure);
  // A mangled name may be too long for a file, and its end has the number.
  return writeToOutput((Folder + "/" + Name.take_back(200) + ".bc").str(),
                       [&](raw_ostream &Out) {
                         WriteBitcodeToFile(M, Out);
                         return Error::success();
                       });
}

} // namespace calltailor::jit
