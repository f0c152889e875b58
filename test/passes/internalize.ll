; Direct calls get a local body. The symbol and its address stay, and a weak body is not copied.
; RUN: %opt -passes=calltailor-internalize -S %s | FileCheck %s
; CHECK: define linkonce_odr i32 @inline(
; CHECK: call i32 @__internal_inline(i32 1)
; CHECK-NEXT: call i32 @replaceable(i32 2)
; CHECK-NEXT: ret ptr @inline
; CHECK: define internal i32 @__internal_inline(
define linkonce_odr i32 @inline(i32 %x) {
  ret i32 %x
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

define ptr @caller() {
  call i32 @inline(i32 1)
  call i32 @replaceable(i32 2)
  ret ptr @inline
}
