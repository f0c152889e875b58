#include "common/Options.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral OptionsNode = "calltailor.options";

static Error badValue(StringRef Key, StringRef Value, const Twine &Expected) {
  return createStringError("invalid value '" + Value +
                           "' for calltailor option '" + Key + "'; expected " +
                           Expected);
}

static Error setNumber(unsigned &Field, StringRef Key, StringRef Value) {
  if (Value.getAsInteger(10, Field))
    return badValue(Key, Value, "a number from 0 to 4294967295");
  return Error::success();
}

static Error setMode(Mode &Field, StringRef Key, StringRef Value,
                     StringRef Always) {
  if (Value == "auto")
    Field = Mode::Auto;
  else if (Value == Always)
    Field = Mode::Always;
  else if (Value == "off")
    Field = Mode::Off;
  else
    return badValue(Key, Value, "auto, " + Always + " or off");
  return Error::success();
}

Error Options::set(StringRef Setting) {
  auto [Key, Value] = Setting.split('=');
  if (Key == "max-clones")
    return setNumber(MaxClones, Key, Value);
  if (Key == "max-inline-size")
    return setNumber(MaxInlineSize, Key, Value);
  if (Key == "stress")
    return setNumber(Stress, Key, Value);
  if (Setting == "one-section") {
    HasOneSection = true;
    return Error::success();
  }
  if (Key == "follow") {
    Follows = Value != "off";
    return Value == "auto" || Value == "off"
               ? Error::success()
               : badValue(Key, Value, "auto or off");
  }
  if (Key == "check") {
    Checks = true;
    return Setting == Key ? Error::success() : badValue(Key, Value, "none");
  }
  if (Key == "internalize")
    return setMode(Internalize, Key, Value, "all");
  if (Key == "eliminate-calls")
    return setMode(EliminateCalls, Key, Value, "on");
  return createStringError(
      "unknown calltailor option '" + Key +
      "'; the options are marks, max-clones, follow, check, internalize, "
      "eliminate-calls, max-inline-size and stamp");
}

void Options::store(Module &M, StringRef Setting) {
  LLVMContext &Context = M.getContext();
  M.getOrInsertNamedMetadata(OptionsNode)
      ->addOperand(MDNode::get(Context, MDString::get(Context, Setting)));
}

Options Options::of(const Module &M) {
  Options Result;
  const NamedMDNode *Named = M.getNamedMetadata(OptionsNode);
  if (!Named)
    return Result;
  for (const MDNode *Node : Named->operands())
    for (const MDOperand &Operand : Node->operands())
      if (const auto *Setting = dyn_cast_or_null<MDString>(Operand))
        if (Error Failure = Result.set(Setting->getString()))
          M.getContext().emitError(M.getName() + ": " +
                                   toString(std::move(Failure)));
  return Result;
}

} // namespace calltailor
