#include "llvm-passes/specialize/Key.h"

using namespace llvm;

namespace calltailor {

ArgumentFact ArgumentFact::pointee(unsigned ArgNo, const PointeeFacts &Facts) {
  return {ArgNo,
          Facts.Holds == Lasting::Throughout         ? Kind::Contents
          : Facts.Holds == Lasting::UntilWrittenHere ? Kind::Exclusive
                                                     : Kind::Initial,
          Facts.Bytes,
          static_cast<int64_t>(Facts.Alignment.Remainder),
          Facts.Alignment.Modulus,
          Facts.IgnoredStores};
}

PointeeFacts ArgumentFact::asPointee() const {
  return {C, KnownAlignment{Alignment}.plus(Offset),
          Is == Kind::Contents    ? Lasting::Throughout
          : Is == Kind::Exclusive ? Lasting::UntilWrittenHere
                                  : Lasting::UntilAnyWrite,
          IgnoredStores};
}

const ArgumentFact *Key::find(unsigned ArgNo) const {
  const auto *Found = find_if(
      Facts, [&](const ArgumentFact &Fact) { return Fact.ArgNo == ArgNo; });
  return Found == Facts.end() ? nullptr : Found;
}

void Key::forget(unsigned ArgNo) {
  erase_if(Facts, [&](const ArgumentFact &Old) { return Old.ArgNo == ArgNo; });
}

Key &Key::add(const ArgumentFact &New) {
  forget(New.ArgNo);
  Facts.insert(upper_bound(Facts, New), New);
  return *this;
}

bool Key::passes(unsigned ArgNo) const {
  const ArgumentFact *Fact = find(ArgNo);
  return KeepsSignature || !Fact || !Fact->replacesArgument();
}

Fingerprint Key::fingerprint(const DataLayout &Layout) const {
  Fingerprint Whole;
  raw_string_ostream Text(Whole.Text);
  Text << KeepsSignature;
  if (VariableTypes)
    Text << *VariableTypes;
  for (const ArgumentFact &Fact : Facts) {
    Text << ';' << Fact.ArgNo << ':' << static_cast<int>(Fact.Is) << ':'
         << Fact.Offset << ':' << Fact.Alignment.value();
    Whole.Portable &= Fact.Is == ArgumentFact::Kind::Value ||
                      Fact.Is == ArgumentFact::Kind::Unlisted;
    if (!Fact.C)
      continue;
    Fingerprint Part = calltailor::fingerprint(*Fact.C, Layout);
    Text << '=' << Part.Text;
    Whole.Portable &= Part.Portable;
  }
  return Whole;
}

} // namespace calltailor
