#include "llvm-passes/support/KnownConstructs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// The starts of the names of intrinsics for which the attributes do not tell.
/// The first row that fits counts.
constexpr std::pair<StringLiteral, ControlEffect> Families[] = {
    {"eh.sjlj.setjmp", ControlEffect::ReturnsTwice},
    {"localescape", ControlEffect::SharesFrame},
    {"addressofreturnaddress eh.dwarf.cfa eh.unwind.init frameaddress "
     "localaddress "
     "returnaddress sponentry stackaddress swift.async.context.addr",
     ControlEffect::InspectsFrame},
    // With these a caller, or a handler, acts on the frame of another function.
    {"coro.destroy coro.done coro.noop coro.promise coro.resume coro.subfn "
     "eh.exception eh.recoverfp eh.sjlj.longjmp eh.typeid.for localrecover",
     ControlEffect::None},
    // These may trap, throw or wait, as any call may.
    {"asan. call.preallocated clear_cache debugtrap experimental.convergence "
     "hwasan. instrprof. objc. ptrauth. read_register read_volatile_register "
     "seh. trap ubsantrap wasm. write_register xray.",
     ControlEffect::None},
    {"amdgcn.cs.chain coro. eh. experimental.deoptimize experimental.gc "
     "experimental.guard experimental.patchpoint experimental.stackmap gc "
     "icall.branch.funnel x86.seh.",
     ControlEffect::Unknown}};

ControlEffect controlEffectOf(const Function &Intrinsic) {
  StringRef Name = Intrinsic.getName().split('.').second;
  if (Intrinsic.getIntrinsicID() == Intrinsic::not_intrinsic)
    return ControlEffect::Unknown;

  for (auto [Starts, Effect] : Families)
    for (StringRef Start : split(Starts, ' '))
      if (Name.starts_with(Start))
        return Effect;
  // A target's intrinsic is an instruction, and many do not say that they end.
  bool JustReturns = Intrinsic.isTargetIntrinsic() ||
                     (Intrinsic.doesNotThrow() && Intrinsic.willReturn());
  return JustReturns && none_of(Intrinsic.getFunctionType()->subtypes(),
                                std::mem_fn(&Type::isTokenTy))
             ? ControlEffect::None
             : ControlEffect::Unknown;
}

/// Those of LLVM 19 to 22, besides those of the sanitizers.
constexpr StringLiteral FunctionAttributes =
    "alignstack allockind allocsize alwaysinline builtin cold convergent "
    "coro_elide_safe coro_only_destroy_when_complete "
    "disable_sanitizer_instrumentation fn_ret_thunk_extern hot "
    "hybrid_patchable inlinehint jumptable memory minsize mustprogress naked "
    "nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource "
    "noduplicate nofree noimplicitfloat noinline nomerge nonlazybind noprofile "
    "norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync "
    "nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize "
    "preallocated presplitcoroutine returns_twice safestack shadowcallstack "
    "skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong "
    "strictfp uwtable vscale_range willreturn";

std::optional<std::string> unknownAttributeOf(const Function &F) {
  static const auto IsKnown = [] {
    std::array<bool, Attribute::EndAttrKinds> Known{};
    for (StringRef Name : split(FunctionAttributes, ' '))
      Known[Attribute::getAttrKindFromName(Name)] = true;
    return Known;
  }();
  if (F.hasGC())
    return "gc";
  for (Attribute One : F.getAttributes().getFnAttrs())
    if (!One.isStringAttribute() && !IsKnown[One.getKindAsEnum()])
      if (StringRef Name = Attribute::getNameFromAttrKind(One.getKindAsEnum());
          !Name.starts_with("sanitize_"))
        return Name.str();
  return std::nullopt;
}

std::optional<std::string> unknownBundleOf(const CallBase &Call) {
  for (unsigned Index :
       seq(isa<AssumeInst>(Call) ? 0U : Call.getNumOperandBundles()))
    if (StringRef Tag = Call.getOperandBundleAt(Index).getTagName();
        !is_contained({"cfguardtarget", "clang.arc.attachedcall",
                       "convergencectrl", "deactivation-symbol", "funclet",
                       "kcfi", "preallocated", "ptrauth"},
                      Tag))
      return Tag.str();
  return std::nullopt;
}

} // namespace calltailor
