#include "llvm-passes/evaluate/Printer.h"

#include "llvm-passes/evaluate/Prepare.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

static std::string operandText(const Value &V) {
  std::string Text;
  raw_string_ostream Out(Text);
  V.printAsOperand(Out, /*PrintType=*/false);
  return Text;
}

/// An instruction without a value is named by its kind and block.
static std::string placeText(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  return I && I->getType()->isVoidTy()
             ? I->getOpcodeName() + (" in " + operandText(*I->getParent()))
             : operandText(V);
}

static std::string fieldText(const CursorField &Field) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << *Field.Where.Ty << " at "
      << (Field.Object         ? operandText(*Field.Object)
          : Field.Where.Within ? "any " + operandText(*Field.Where.Within)
                               : "any")
      << '+' << Field.Where.Offset;
  if (Field.IsAdvanced || Field.IsTag || Field.IsSaved)
    Out << (Field.IsTag        ? " (tag)"
            : Field.IsAdvanced ? " (advanced)"
                               : " (saved)");
  return Text;
}

void printCursors(const CursorAnalysis &Cursors, raw_ostream &Out) {
  auto PrintList = [&](StringRef Label, ArrayRef<std::string> Items) {
    if (!Items.empty())
      Out << "  " << Label << ": " << join(Items, ", ") << '\n';
  };
  for (Function *F : Cursors.Flows.functions()) {
    Out << "cursors of " << F->getName() << ":\n";
    auto Print = [&](StringRef Label, function_ref<bool(Value &)> Holds) {
      SmallVector<std::string> Items;
      auto Visit = [&](Value &V) {
        if (Holds(V))
          Items.push_back(placeText(V));
      };
      for_each(F->args(), Visit);
      for_each(instructions(*F), Visit);
      PrintList(Label, Items);
    };
    auto Has = [&](Roles Any) {
      return
          [&Cursors, Any](Value &V) { return (Cursors.rolesOf(V) & Any) != 0; };
    };
    Print("dispatches",
          [&](Value &V) { return is_contained(Cursors.dispatches(), &V); });
    Print("fetches", Has(Role::Fetch));
    Print("cursors", Has(Role::Cursor));
    Print("saves", Has(Role::Saves));
    Print("reloads", Has(Role::Guessed | Role::Resumes));
    Print("losses", [&](Value &V) {
      return isa<LoadInst, CallBase, Argument>(V) && Has(Role::Cursor)(V) &&
             !Has(Role::Guessed | Role::Resumes)(V) &&
             !Cursors.Flows.of(V).is(Flow::Known);
    });
    SmallVector<std::string> Guards;
    for (const GuardPlace &One : placeGuards(*F, Cursors))
      Guards.push_back(placeText(*One.At));
    PrintList("guards", Guards);
  }
  SmallVector<std::string> Fields(map_range(Cursors.fields(), fieldText));
  PrintList("in memory", Fields);
}

static std::string valueText(Value &Base, int64_t Offset,
                             const DataLayout &Layout) {
  auto [Object, More] = isa<Constant>(Base) && Base.getType()->isPointerTy()
                            ? splitOffset(Base, Layout)
                            : std::pair(&Base, int64_t(0));
  return operandText(*Object) +
         (Offset + More != 0 ? "+" + itostr(Offset + More) : "");
}

std::string nameOf(const State &S) {
  std::string Name = S.At->At->getParent()->getName().str();
  if (Name.empty() || S.Key->IsLost)
    return Name.empty() ? "" : Name + ".lost";
  for (const CursorValue &One : S.Key->Cursors) {
    auto *Number = dyn_cast<ConstantInt>(One.Base);
    if (Number && Number->getBitWidth() <= 64)
      return Name + ".pc" + itostr(Number->getSExtValue());
    if (isa<Constant>(One.Base) && One.Base->getType()->isPointerTy())
      return Name + ".pc" +
             itostr(splitOffset(*One.Base, S.At->At->getDataLayout()).second);
  }
  return Name;
}

static void printState(const State &S, const Plan &Chosen,
                       const DenseMap<const State *, size_t> &Numbers,
                       raw_ostream &Out) {
  const DataLayout &Layout = Chosen.F.getDataLayout();
  Out << "  #" << Numbers.lookup(&S) << ' ';
  if (Function *Callee = S.At->Owner->Callee)
    Out << Callee->getName() << ':';
  BasicBlock &Block = *S.At->At->getParent();
  Out << operandText(Block);
  if (S.At->At != &*Block.getFirstNonPHIIt())
    Out << " after " << placeText(*S.At->At->getPrevNode());
  SmallVector<std::string> Parts;
  for (const CursorValue &One : S.Key->Cursors) {
    auto [Holder, Offset] = One.Name;
    Parts.push_back(
        (Holder ? operandText(*Holder) + (isa<AllocaInst>(Holder) || Offset != 0
                                              ? "+" + itostr(Offset)
                                              : "")
                : fieldText(Chosen.Graph.Calls.Cursors
                                .fields()[Offset < 0 ? ~Offset : Offset])) +
        " = " + valueText(*One.Base, One.Offset, Layout));
  }
  if (S.Key->IsLost || !Parts.empty())
    Out << " [" << (S.Key->IsLost ? "lost" : join(Parts, ", ")) << ']';
  Parts.clear();
  for (const auto &[Index, Known] : S.Inputs)
    if (Value *V = S.At->Inputs[Index].V;
        Known.isKnown() && none_of(S.Key->Cursors, [&](const CursorValue &One) {
          return One.Name.first == V;
        }))
      Parts.push_back(
          operandText(*V) + " = " +
          valueText(Known.C ? *Known.C : *Known.Object, Known.Low, Layout));
  if (!Parts.empty())
    Out << " knows " << join(Parts, ", ");
  Out << (S.Ran.Leaves ? " leaves" : "");
  ListSeparator Comma;
  Out << (S.Ran.How == Exit::Test ? " tests" : "")
      << (S.Ran.Next.empty() ? "" : " -> ");
  for (const Edge &Next : S.Ran.Next) {
    Out << Comma << '#' << Numbers.lookup(Next.To);
    if (Next.Case)
      Out << " if " << valueText(*Next.Case, 0, Layout);
  }
  Out << '\n';
}

void printStates(const Plan &Chosen, raw_ostream &Out) {
  DenseMap<const State *, size_t> Numbers;
  for (const State *S : Chosen.States)
    Numbers.try_emplace(S, Numbers.size());
  Out << "states of " << displayName(Chosen.F) << ":\n";
  for (const State *S : Chosen.States)
    printState(*S, Chosen, Numbers, Out);
}

} // namespace calltailor
