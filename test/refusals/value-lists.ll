; Each function here keeps its body in place of the test of its list.
; RUN: %opt -passes=calltailor-specialize -pass-remarks-missed=calltailor -S %s 2> %t | not grep tailored
; RUN: FileCheck %s < %t
declare void @barrier() convergent

; CHECK-DAG: 'variadic' does not test its listed values: variable arguments cannot be handed on
define void @variadic(i32 "alwaysspecialize" %n, ...) !calltailor.values !0 {
  ret void
}

; CHECK-DAG: 'inspects' does not test its listed values: it inspects its own frame
define ptr @inspects(i32 "alwaysspecialize" %n) !calltailor.values !0 {
  %from = call ptr @llvm.returnaddress(i32 0)
  ret ptr %from
}

; CHECK-DAG: 'waits' does not test its listed values: it has convergent operations, which threads must reach together
define void @waits(i32 "alwaysspecialize" %n) !calltailor.values !0 {
  call void @barrier()
  ret void
}

; CHECK-DAG: 'deep' does not test its listed values: it is recursive, and takes a large object by value
define void @deep(i32 "alwaysspecialize" %n, ptr byval([1000 x i8]) %large) !calltailor.values !0 {
  call void @deep(i32 %n, ptr byval([1000 x i8]) %large)
  ret void
}

; CHECK-DAG: 'launched' does not test its listed values: it is a kernel
define spir_kernel void @launched(i32 "alwaysspecialize" %n) !calltailor.values !0 {
  ret void
}

!0 = !{!1}
!1 = !{i32 0, i32 1, i32 2}
