#include "llvm-passes/launch/DeviceImages.h"

#include "common/Compat.h"
#include "llvm-passes/launch/Variants.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"

#include <map>

using namespace llvm;

namespace calltailor {

using Pieces = std::optional<std::vector<std::string>>;

/// After it comes a count, and for each entry its offset, its size, and the
/// length and text of its name. The host's entry is empty.
constexpr StringLiteral BundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr uint64_t BundleEntry = 24;

/// 0 past the end of \p Bytes.
static uint64_t numberAt(StringRef Bytes, uint64_t Offset, unsigned Size) {
  return DataExtractor(Bytes, /*IsLittleEndian=*/true, 8)
      .getUnsigned(&Offset, Size);
}

static std::optional<std::string> decompress(compression::Format How,
                                             StringRef Packed, uint64_t Size) {
  SmallVector<uint8_t, 0> Bytes;
  if (compression::getReasonIfUnsupported(How) || Size > UINT32_MAX ||
      errorToBool(compression::decompress(How, arrayRefFromStringRef(Packed),
                                          Bytes, Size)))
    return std::nullopt;
  return toStringRef(Bytes).str();
}

static Pieces unpackBundle(StringRef Bundle) {
  std::vector<std::string> Found;
  uint64_t At = BundleMagic.size() + 8;
  for (uint64_t Left = numberAt(Bundle, BundleMagic.size(), 8); Left > 0;
       --Left) {
    if (At >= Bundle.size())
      return std::nullopt;
    if (uint64_t Size = numberAt(Bundle, At + 8, 8))
      Found.push_back(Bundle.substr(numberAt(Bundle, At, 8), Size).str());
    At += BundleEntry + numberAt(Bundle, At + 16, 4);
  }
  return Found;
}

/// The header has a version and a method, the packed and the unpacked size, and
/// a hash. Version 3 has widened the sizes.
static Pieces unpackCompressedBundle(StringRef Packed) {
  uint64_t Version = numberAt(Packed, 4, 2), Method = numberAt(Packed, 6, 2);
  if ((Version != 2 && Version != 3) || Method > 1)
    return std::nullopt;
  unsigned Width = Version == 2 ? 4 : 8;
  std::optional<std::string> Bundle =
      decompress(static_cast<compression::Format>(Method),
                 Packed.slice(16 + 2 * Width, numberAt(Packed, 8, Width)),
                 numberAt(Packed, 8 + Width, Width));
  return Bundle && StringRef(*Bundle).starts_with(BundleMagic)
             ? unpackBundle(*Bundle)
             : std::nullopt;
}

/// An architecture's machine code is made from its PTX, so either will do.
static Pieces unpackFatBinary(StringRef Fat) {
  constexpr uint64_t HeaderSize = 4, PayloadSize = 8, PackedSize = 16,
                     Architecture = 28, Flags = 40, UnpackedSize = 56,
                     IsZstd = 0x8000;
  std::map<uint64_t, std::vector<std::string>> ByArchitecture;
  for (StringRef Rest = Fat.substr(numberAt(Fat, 6, 2), numberAt(Fat, 8, 8));
       !Rest.empty();) {
    uint64_t Header = numberAt(Rest, HeaderSize, 4),
             Packed = numberAt(Rest, PackedSize, 4);
    if (Header == 0)
      return std::nullopt;
    StringRef Payload = Rest.substr(Header, numberAt(Rest, PayloadSize, 8));
    std::vector<std::string> &Readable =
        ByArchitecture[numberAt(Rest, Architecture, 4)];
    if (Packed == 0)
      Readable.push_back(Payload.str());
    else if ((numberAt(Rest, Flags, 8) & IsZstd) != 0)
      if (std::optional<std::string> Code =
              decompress(compression::Format::Zstd, Payload.take_front(Packed),
                         numberAt(Rest, UnpackedSize, 8)))
        Readable.push_back(std::move(*Code));
    Rest = Rest.substr(Header + Payload.size());
  }
  std::vector<std::string> Found;
  for (std::vector<std::string> &Readable : make_second_range(ByArchitecture)) {
    if (Readable.empty())
      return std::nullopt;
    append_range(Found, Readable);
  }
  return Found;
}

/// The code for each architecture in one of Clang's or NVIDIA's containers, or
/// nothing if one of them cannot be read. What is no container is one piece.
static Pieces unpackDeviceCode(StringRef Container);

static Pieces unpackOffloadBinaries(StringRef Binaries) {
  SmallVector<object::OffloadFile> Files;
  if (errorToBool(object::extractOffloadBinaries({Binaries, ""}, Files)))
    return std::nullopt;
  std::vector<std::string> Found;
  for (const object::OffloadFile &File : Files) {
    Pieces Inner = unpackDeviceCode(File.getBinary()->getImage());
    if (!Inner)
      return std::nullopt;
    append_range(Found, *Inner);
  }
  return Found;
}

static Pieces unpackDeviceCode(StringRef Container) {
  if (Container.starts_with(BundleMagic))
    return unpackBundle(Container);
  if (Container.starts_with("CCOB"))
    return unpackCompressedBundle(Container);
  if (Container.starts_with("\x50\xED\x55\xBA"))
    return unpackFatBinary(Container);
  if (Container.starts_with("\x10\xFF\x10\xAD"))
    return unpackOffloadBinaries(Container);
  return std::vector{Container.str()};
}

static DenseSet<uint64_t> variantsIn(StringRef Code) {
  DenseSet<uint64_t> Found;
  for (StringRef Tag : {variantTag(false), variantTag(true)})
    for (StringRef Rest = Code.split(Tag).second; !Rest.empty();
         Rest = Rest.split(Tag).second)
      if (uint64_t Number = 0;
          !Rest.take_front(VariantDigits).getAsInteger(10, Number))
        Found.insert(Number);
  return Found;
}

void DeviceImages::read(StringRef Container) {
  Pieces All = unpackDeviceCode(Container);
  if (!All) {
    Numbers.clear();
    Unusable = Reason::UnreadableDeviceCode;
    return;
  }
  for (const std::string &Code : *All)
    if (Unusable && Unusable->Why == Reason::NoDeviceCode) {
      Numbers = variantsIn(Code);
      Unusable.reset();
    } else {
      set_intersect(Numbers, variantsIn(Code));
    }
}

DeviceImages::DeviceImages(Module &M) {
  for (GlobalVariable &Global : M.globals()) {
    GlobalVariable *Image =
        Global.getSection() == ".llvm.offloading" ? &Global : nullptr;
    constexpr unsigned ImageField = 2;
    if ((Global.getName() == "__hip_fatbin_wrapper" ||
         Global.getName() == "__cuda_fatbin_wrapper") &&
        Global.hasInitializer())
      if (Constant *Field =
              Global.getInitializer()->getAggregateElement(ImageField))
        Image = dyn_cast<GlobalVariable>(Field->stripPointerCasts());
    if (!Image)
      continue;
    if (!Image->isDeclaration()) {
      if (auto *Bytes = dyn_cast<ConstantDataArray>(Image->getInitializer()))
        read(Bytes->getRawDataValues());
    } else if (!compat::tripleOf(M).isOSWindows()) { // It has no memmem.
      Later = Image;
      Unusable.reset();
    }
  }
}

/// bool search(name, length): whether each entry of the bundle has that text. A
/// compressed bundle has none.
static Function *createSearchIn(GlobalVariable &Bundle) {
  Module &M = *Bundle.getParent();
  IRBuilder<> Builder(M.getContext());
  Type *Pointer = Builder.getPtrTy(), *Size = Builder.getInt64Ty();
  Function *F = Function::Create(
      FunctionType::get(Builder.getInt1Ty(), {Pointer, Size}, false),
      GlobalValue::InternalLinkage, "calltailor.image_has", M);
  auto Block = [&](StringRef Name) {
    return BasicBlock::Create(M.getContext(), Name, F);
  };
  BasicBlock *Entry = Block("entry"), *Loop = Block("loop"),
             *Look = Block("look"), *Present = Block("present"),
             *Absent = Block("absent");
  auto NumberAt = [&](Value *Base, uint64_t Offset) {
    return Builder.CreateAlignedLoad(
        Size, Builder.CreatePtrAdd(Base, Builder.getInt64(Offset)), Align(1));
  };

  Builder.SetInsertPoint(Entry);
  Value *Count = NumberAt(&Bundle, BundleMagic.size());
  Value *First =
      Builder.CreatePtrAdd(&Bundle, Builder.getInt64(BundleMagic.size() + 8));
  Builder.CreateCondBr(
      Builder.CreateICmpEQ(NumberAt(&Bundle, 0),
                           Builder.getInt64(numberAt(BundleMagic, 0, 8))),
      Loop, Absent);

  Builder.SetInsertPoint(Loop);
  PHINode *Left = Builder.CreatePHI(Size, 2),
          *At = Builder.CreatePHI(Pointer, 2);
  Left->addIncoming(Count, Entry);
  At->addIncoming(First, Entry);
  Builder.CreateCondBr(Builder.CreateIsNull(Left), Present, Look);

  Builder.SetInsertPoint(Look);
  Value *Code = Builder.CreatePtrAdd(&Bundle, NumberAt(At, 0)),
        *Bytes = NumberAt(At, 8);
  Value *Found = Builder.CreateCall(
      M.getOrInsertFunction("memmem", Pointer, Pointer, Size, Pointer, Size),
      {Code, Bytes, F->getArg(0), F->getArg(1)});
  Left->addIncoming(Builder.CreateSub(Left, Builder.getInt64(1)), Look);
  At->addIncoming(Builder.CreatePtrAdd(
                      At, Builder.CreateAdd(NumberAt(At, 16),
                                            Builder.getInt64(BundleEntry))),
                  Look);
  Value *IsHost = Builder.CreateIsNull(Bytes);
  Builder.CreateCondBr(Builder.CreateOr(IsHost, Builder.CreateIsNotNull(Found)),
                       Loop, Absent);

  IRBuilder<>(Present).CreateRet(Builder.getTrue());
  IRBuilder<>(Absent).CreateRet(Builder.getFalse());
  return F;
}

Value *DeviceImages::createSearch(IRBuilderBase &Builder, Constant &Name,
                                  size_t Length) {
  if (!Search)
    Search = createSearchIn(*Later);
  return Builder.CreateCall(Search, {&Name, Builder.getInt64(Length)});
}

} // namespace calltailor
