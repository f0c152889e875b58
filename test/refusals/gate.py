"""Tries each transformation on a function with each property, and prints which ones happen.

usage: gate.py OPT [FLAG...]
"""
import re
import subprocess
import sys
from dataclasses import dataclass


@dataclass
class Property:
    """The parts that it adds to the function @subject, to its calls and to the module."""
    heading: str = ""
    attributes: str = ""
    parameter: str = ""
    argument: str = ""
    code: str = ""
    module: str = ""


LABELS = "@labels = constant [2 x ptr] [ptr blockaddress(@subject, %one), ptr blockaddress(@subject, %two)]"
PROPERTIES = {
    "ordinary": Property(),
    "suspends": Property(attributes="presplitcoroutine"),
    "starts-coroutine": Property(attributes='"calltailor-coroutine"'),
    "kernel": Property(module='!nvvm.annotations = !{!9}\n!9 = !{ptr @subject, !"kernel", i32 1}'),
    "arguments-in-place": Property(parameter=", ptr inalloca(i32) %rest", argument=", ptr inalloca(i32) @cell"),
    "interposable": Property(heading="weak"),
    "patchable": Property(attributes='"patchable-function"="prologue-short-redirect"'),
    "interrupt-handler": Property(attributes='"interrupt"="IRQ"'),
    "no-duplicate": Property(code='call void asm sideeffect "name:", ""()'),
    "keeps-labels": Property(code="store volatile ptr blockaddress(@subject, %one), ptr @cell\n br label %one\none:"),
    "jumps-by-tables": Property(module=LABELS, code="""
        %index = load volatile i32, ptr @cell
        %place = getelementptr ptr, ptr @labels, i32 %index
        %label = load ptr, ptr %place
        indirectbr ptr %label, [label %one, label %two]
      one:
        store volatile i32 1, ptr @cell
        br label %two
      two:"""),
    "frame-escapes": Property(code="%slot = alloca i32\n call void (...) @llvm.localescape(ptr %slot)"),
    "unknown-intrinsic": Property(code="call void @llvm.of.a.later.release()",
                                  module="declare void @llvm.of.a.later.release()"),
    "unknown-bundle": Property(code='call void @other() [ "novel"() ]'),
    "variadic": Property(parameter=", ..."),
    "inspects-frame": Property(code="%to = call ptr @llvm.returnaddress(i32 0)\n store volatile ptr %to, ptr @cell"),
    "setjmp": Property(code="call i32 @setjmp(ptr @cell)", module="declare i32 @setjmp(ptr) returns_twice"),
    "builtin-setjmp": Property(code="call i32 @llvm.eh.sjlj.setjmp(ptr @cell)"),
    "must-tail-calls": Property(module="declare ptr @next(ptr, i32)", code="""
        %leaves = load volatile i1, ptr @cell
        br i1 %leaves, label %leave, label %stay
      leave:
        %handed = musttail call ptr @next(ptr null, i32 0)
        ret ptr %handed
      stay:"""),
    "unoptimized": Property(attributes="noinline optnone"),
    "inexact": Property(heading="weak_odr"),
    "by-value": Property(parameter=", ptr byval(i64) %rest", argument=", ptr byval(i64) @cell"),
    "checks-accesses": Property(attributes="sanitize_address"),
    "instrumented": Property(attributes="sanitize_thread"),
}

STEP = "call void @other()\n %after = getelementptr i8, ptr %at, i64 1\n ret ptr %after"
LONG = "call void @other()\n" * 20 + STEP
LOOP = """
  br label %before
before:
  br label %loop
loop:
  %cursor = phi ptr [ %at, %before ], [ %moved, %again ]
  %byte = load i8, ptr %cursor
  switch i8 %byte, label %again [ i8 0, label %end  i8 35, label %work ]
work:
  call void @other()
  br label %again
again:
  %moved = MOVE
  br label %loop
end:
  ret ptr null"""
LOSING = (LOOP.replace("MOVE", "phi ptr [ %skipped, %work ], [ %next, %loop ]")
          .replace("switch", "%next = getelementptr i8, ptr %cursor, i64 1\n switch")
          .replace("call void @other()", "call void @other()\n" * 100 + "%skipped = call ptr @skip(ptr %cursor)"))
RECURSION = """
  %done = load volatile i1, ptr @cell
  br i1 %done, label %end, label %deeper
deeper:
  %flipped = xor i32 %n, 1
  %result = CALL(ptr %at, i32 %flipped MORE)
  ret ptr %result
end:
  ret ptr null"""
CALLER = "define ptr @caller(i32 %x) SAME {\n %r = CALL(ptr @text, i32 %x MORE)\n ret ptr %r\n}"
WALKER = ('define ptr @walk(ptr "alwaysspecialize" %at) SAME {' +
          LOOP.replace("MOVE", "CALL(ptr %cursor, i32 0 MORE)") +
          "}\ndefine ptr @caller() {\n %r = call ptr @walk(ptr @text)\n ret ptr %r\n}")
READER = """
define i32 @twice(i32 "alwaysspecialize" %n) {
  ret i32 %n
}
define i32 @caller() {
  %object = alloca i32
  store i32 7, ptr %object
  CALL(ptr %object, i32 0 MORE)
  %n = load i32, ptr %object
  %r = call i32 @twice(i32 %n)
  ret i32 %r
}"""
MARK, LIST = '"alwaysspecialize"', "!calltailor.values !{!{i32 1, i32 0, i32 1}}"


@dataclass
class Transformation:
    """It has happened if the remarks or the IR match the sign."""
    passes: str
    sign: str
    body: str = STEP
    module: str = CALLER
    at: str = ""
    n: str = ""
    tail: str = ""


SPECIALIZE = "calltailor-specialize"
TRANSFORMATIONS = {
    "duplicate": Transformation("calltailor-implement", r"call ptr (\(.*\) )?@own", tail="!implementedby !{ptr @own}",
                                module=CALLER + "\ndeclare ptr @own(ptr, i32 PARAMETER)"),
    "bypass": Transformation("calltailor-internalize", "'subject' internalized", tail='"calltailor-internalize"'),
    "forward": Transformation("calltailor-internalize", r"@subject\(.*\{\n.*call.*@__internal_subject", body=LONG,
                              tail='"calltailor-internalize"'),
    "specialize": Transformation(SPECIALIZE, "'subject' specialized", at=MARK),
    "test-lists": Transformation(SPECIALIZE, "'subject' specialized", n=MARK, tail=LIST),
    "test-entry": Transformation("calltailor-embed", "calltailor-entry-test", at=MARK + ' "calltailor-jit"'),
    "embed": Transformation("calltailor-embed", "looks for a copy", at=MARK + ' "calltailor-jit"'),
    "enter": Transformation(SPECIALIZE, "'walk' has a loop evaluated", module=WALKER),
    "merge": Transformation(SPECIALIZE + "<O2;pipeline>", r"subject\.tailored(\(|\.exit)",
                            body=RECURSION, n=MARK, tail=LIST),
    "evaluate": Transformation(SPECIALIZE, "'subject' has a loop evaluated", at=MARK,
                               body=LOOP.replace("MOVE", "getelementptr i8, ptr %cursor, i64 1")),
    "outline": Transformation(SPECIALIZE, r"@subject\.tailored\.general", at=MARK, body=LOSING,
                              module=CALLER + "\ndeclare ptr @skip(ptr)"),
    "share": Transformation(SPECIALIZE + "<stress=4>", r"@subject\.tailored\.handler", at=MARK,
                            body=LOOP.replace("MOVE", "getelementptr i8, ptr %cursor, i64 1")),
    "summarize": Transformation(SPECIALIZE, "'twice' specialized", module=READER,
                                body="%n2 = load i32, ptr %at\n store volatile i32 %n2, ptr @cell\n ret ptr null"),
}


def module_of(has, what):
    text = f"""
target triple = "x86_64-unknown-linux-gnu"
@text = constant [5 x i8] c"a##b\\00"
@cell = global i64 0
declare void @other()
define {has.heading} ptr @subject(ptr {what.at} %at, i32 {what.n} %n {has.parameter}) {has.attributes} {what.tail} {{
{has.code}
{what.body}
}}
{what.module}
{has.module}"""
    call = "call ptr (ptr, i32, ...) @subject" if "..." in has.parameter else "call ptr @subject"
    return (text.replace("CALL", call).replace("MORE", has.argument).replace("PARAMETER", has.parameter)
            .replace("SAME", has.attributes if "sanitize" in has.attributes else ""))


def outcome(has, what):
    result = subprocess.run([*sys.argv[1:], f"-passes={what.passes}", "-pass-remarks=calltailor", "-S"],
                            input=module_of(has, what), capture_output=True, text=True)
    if result.returncode != 0 and "cannot have an implementation" not in result.stderr:
        return f"FAILED({result.stderr})"
    return "yes" if result.returncode == 0 and re.search(what.sign, result.stderr + result.stdout) else "-"


print(" " * 18, *TRANSFORMATIONS)
for name, has in PROPERTIES.items():
    print(f"{name:18}", *(f"{outcome(has, what):{len(column)}}" for column, what in TRANSFORMATIONS.items()))
