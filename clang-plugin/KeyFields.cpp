#include "clang-plugin/KeyFields.h"

#include "common/IRMarks.h"
#include "common/Limits.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace calltailor {
namespace {

/// Places are in bits.
class FieldFinder {
public:
  explicit FieldFinder(const ASTContext &Context) : Context(Context) {}

  void addRecord(const RecordDecl &Record, uint64_t At);

  llvm::BitVector Numbers = llvm::BitVector(64 * limits::KeyWords);
  SmallVector<marks::KeyField> Pointers;

private:
  void add(QualType Type, uint64_t At);
  void addUnion(const RecordDecl &Union, uint64_t At);
  void addBits(uint64_t At, uint64_t Count) {
    if (At + Count <= Numbers.size())
      Numbers.set(At, At + Count);
  }

  const ASTContext &Context;
};

} // namespace

void FieldFinder::add(QualType Type, uint64_t At) {
  if (At + 64 > Numbers.size() || Type.isVolatileQualified() ||
      Type->isIncompleteType())
    return;
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
    uint64_t Step = Context.getTypeSize(Array->getElementType());
    for (uint64_t Offset = 0;
         Offset < Context.getTypeSize(Type) && At + Offset < Numbers.size();
         Offset += Step)
      add(Array->getElementType(), At + Offset);
  } else if (const auto *Complex = Type->getAs<ComplexType>()) {
    add(Complex->getElementType(), At);
    add(Complex->getElementType(), At + Context.getTypeSize(Type) / 2);
  } else if (const RecordDecl *Record = Type->getAsRecordDecl()) {
    // The fields of a string or a container are its own business.
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record);
        !Class || Class->isLambda() || Class->hasTrivialDestructor())
      addRecord(*Record, At);
  } else if (Type->isPointerType() || Type->isReferenceType()) {
    if (Context.getTypeSize(Type) == 64)
      Pointers.push_back({At / 8, UINT64_MAX,
                          Type->getPointeeType()->isFunctionType()
                              ? marks::KeyField::Code
                              : marks::KeyField::Data});
  } else if (Type->isRealFloatingType()) {
    addBits(At,
            llvm::APFloat::getSizeInBits(Context.getFloatTypeSemantics(Type)));
  } else if (const auto *Vector = Type->getAs<VectorType>()) {
    if (!Type->isExtVectorBoolType())
      addBits(At, Vector->getNumElements() *
                      Context.getTypeSize(Vector->getElementType()));
  } else if (Type->isIntegralOrEnumerationType() ||
             Type->isMemberPointerType()) {
    addBits(At, Context.getTypeSize(Type));
  }
}

/// Any member may be the one that is set. So a byte counts if it is a number in
/// each of them.
void FieldFinder::addUnion(const RecordDecl &Union, uint64_t At) {
  std::optional<llvm::BitVector> Common;
  for (const FieldDecl *Member : Union.fields()) {
    FieldFinder Own(Context);
    if (!Member->isBitField())
      Own.add(Member->getType(), At);
    Common = Common ? *Common &= Own.Numbers : Own.Numbers;
  }
  for (unsigned Byte = 0; Common && Byte < Numbers.size(); Byte += 8)
    if (Common->find_first_unset_in(Byte, Byte + 8) < 0)
      addBits(Byte, 8);
}

void FieldFinder::addRecord(const RecordDecl &Record, uint64_t At) {
  if (Record.isInvalidDecl() || !Record.getDefinition())
    return;
  if (Record.isUnion())
    return addUnion(Record, At);
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Base.isVirtual())
        add(Base.getType(), At + Context.toBits(Layout.getBaseClassOffset(
                                     Base.getType()->getAsCXXRecordDecl())));
  for (const FieldDecl *Field : Record.fields()) {
    uint64_t Start = At + Layout.getFieldOffset(Field->getFieldIndex());
    if (!Field->isBitField())
      add(Field->getType(), Start);
    else if (!Field->isUnnamedBitField())
      addBits(
          Start,
          Field->getBitWidth()->EvaluateKnownConstInt(Context).getZExtValue());
  }
}

SmallVector<int64_t, 0> keyFieldsOf(QualType Struct,
                                    const ASTContext &Context) {
  FieldFinder Found(Context);
  Found.addRecord(*Struct->getAsRecordDecl(), 0);
  SmallVector<marks::KeyField> All = Found.Pointers;
  for (auto [Index, Mask] : llvm::enumerate(Found.Numbers.getData()))
    if (Mask != 0)
      All.push_back({8 * Index, Mask, marks::KeyField::Number});
  SmallVector<int64_t, 0> Integers{
      Context.getTypeSizeInChars(Struct).getQuantity()};
  for (const marks::KeyField &One : All)
    Integers.append({static_cast<int64_t>(One.Offset),
                     static_cast<int64_t>(One.Mask), One.Is});
  return Integers;
}

} // namespace calltailor
