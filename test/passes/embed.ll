; A marked function gets a test at its entry and a site, once. Its symbol stays, and its body becomes the general one.
; RUN: %opt -passes=calltailor-embed -S %s | FileCheck %s
; RUN: %opt -passes=calltailor-embed -S %s > %t && %opt -passes=calltailor-embed,calltailor-embed -S %s | diff - %t
; RUN: %opt -passes='default<O2>' %s -o %t.bc && clang %t.bc %jit -o %t.exe && %t.exe
; UNSUPPORTED: sanitized
; CHECK: @calltailor.addresses = private constant {{.*}} { ptr @scale, i32 0 }, {{.*}} { ptr @calls, i32 0 }
; CHECK: @calltailor.site = private global {{.*}} ptr @scale.tailored.general
; CHECK-LABEL: define i32 @scale(
; CHECK: load volatile ptr, ptr @calltailor.site
; CHECK-DAG: musttail call i32 %
; CHECK-DAG: musttail call i32 @scale.tailored.miss(
; CHECK-DAG: musttail call i32 @scale.tailored.general(
; CHECK: call ptr @calltailor_jit_look_up(ptr @calltailor.site
target triple = "x86_64-pc-linux-gnu"

@calls = internal global i32 0

define i32 @scale(i32 %x, i32 "alwaysspecialize" "calltailor-jit" %by) {
  %is.copy = call i1 @llvm.is.constant.i32(i32 %by)
  %counted = zext i1 %is.copy to i32
  store i32 %counted, ptr @calls
  %product = mul i32 %x, %by
  ret i32 %product
}

define i32 @main(i32 %count) {
  %six = call i32 @scale(i32 6, i32 %count)
  %one = load i32, ptr @calls
  %seven = add i32 %six, %one
  %status = sub i32 %seven, 7
  ret i32 %status
}
