; Each function here is left alone for another reason.
; RUN: %opt -passes=calltailor-specialize -pass-remarks-missed=calltailor -S %s 2> %t | not grep tailored
; RUN: FileCheck %s < %t
declare void @other()

; CHECK-DAG: 'elsewhere' not specialized: its body is not in this module; define it in a header or use LTO
declare i32 @elsewhere(i32 "alwaysspecialize")

; CHECK-DAG: 'bare' not specialized: it is naked, so its assembly expects the original arguments
define i32 @bare(i32 "alwaysspecialize" %n) naked {
  unreachable
}

; CHECK-DAG: 'single' not specialized: it is noduplicate
define i32 @single(i32 "alwaysspecialize" %n) noduplicate {
  ret i32 %n
}

; CHECK-DAG: 'callsSingle' not specialized: it calls a noduplicate function
define i32 @callsSingle(i32 "alwaysspecialize" %n) {
  call void @other() noduplicate
  ret i32 %n
}

; CHECK-DAG: 'handled' not specialized: an exception handler refers to its frame
define i32 @handled(i32 "alwaysspecialize" %n) {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret i32 %n
}

; CHECK-DAG: 'symbol' not specialized: its inline assembly defines a symbol
define i32 @symbol(i32 "alwaysspecialize" %n) {
  call void asm sideeffect ".equiv answer, 42", ""()
  ret i32 %n
}

; CHECK-DAG: 'macro' not specialized: its inline assembly defines a macro
define i32 @macro(i32 "alwaysspecialize" %n) {
  call void asm sideeffect ".macro twice\0A.endm", ""()
  ret i32 %n
}

; CHECK-DAG: 'purge' not specialized: its inline assembly removes a macro
define i32 @purge(i32 "alwaysspecialize" %n) {
  call void asm sideeffect ".purgem twice", ""()
  ret i32 %n
}

; CHECK-DAG: 'patched' not specialized: it may be patched at run time
define i32 @patched(i32 "alwaysspecialize" %n) "patchable-function"="prologue-short-redirect" {
  ret i32 %n
}

; CHECK-DAG: 'inPlace' not specialized: its arguments are built in place on the stack
define i32 @inPlace(i32 "alwaysspecialize" %n, ptr inalloca(i32) %rest) {
  ret i32 %n
}

; CHECK-DAG: 'novel' not specialized: it uses 'llvm.experimental.stackmap', whose effect on control flow is not known
define i32 @novel(i32 "alwaysspecialize" %n) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 0, i32 0)
  ret i32 %n
}

; CHECK-DAG: 'plain' not specialized: the call does not match its type
; CHECK-DAG: 'plain' not specialized: the argument for parameter 'n' is not a constant in the general body of 'general'
define i32 @plain(i32 "alwaysspecialize" %n) {
  ret i32 %n
}

define i32 @general(i32 "alwaysspecialize" %n) {
  %result = call i32 @plain(i32 %n)
  ret i32 %result
}

; CHECK-DAG: 'reads' not specialized: {{.*}} it is a local object that holds no constant that is sure to stay the same during the call
; CHECK-DAG: 'reads' not specialized: {{.*}} is an address that cannot be used outside its caller
@mine = thread_local global i32 0
define i32 @reads(ptr "alwaysspecialize" %p) {
  %n = load i32, ptr %p
  ret i32 %n
}

define void @caller(i32 %x) {
  %object = alloca i32
  call i32 @elsewhere(i32 1)
  call i32 @bare(i32 1)
  call i32 @single(i32 1)
  call i32 @callsSingle(i32 1)
  call i32 @handled(i32 1)
  call i32 @symbol(i32 1)
  call i32 @macro(i32 1)
  call i32 @purge(i32 1)
  call i32 @patched(i32 1)
  call i32 @novel(i32 1)
  %arguments = alloca inalloca i32
  call i32 @inPlace(i32 1, ptr inalloca(i32) %arguments)
  call i32 @plain(i32 1, i32 2)
  store i32 %x, ptr %object
  call i32 @reads(ptr %object)
  call i32 @reads(ptr @mine)
  ret void
}
