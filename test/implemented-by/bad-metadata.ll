; Malformed metadata is an error that names the function.
; RUN: split-file %s %t
; RUN: not %opt -passes=calltailor-implement -disable-output %t/text.ll 2>&1 | grep "'f' must be a list of functions"
; RUN: not %opt -passes=calltailor-implement -disable-output %t/type.ll 2>&1 | grep "'f' names 'g'"
; RUN: not %opt -passes=calltailor-implement -disable-output %t/cycle.ll 2>&1 | grep "'f' is part of a cycle"
;--- text.ll
declare !implementedby !0 void @f()
!0 = !{!"g", null, i32 1}
;--- type.ll
declare !implementedby !0 void @f()
declare i32 @g()
!0 = !{ptr @g}
;--- cycle.ll
declare !implementedby !0 void @f()
!0 = !{ptr @f}
