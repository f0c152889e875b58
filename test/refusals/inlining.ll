; Each call here stays for another reason.
; RUN: %opt -passes='calltailor-eliminate-calls<max-inline-size=8>' -pass-remarks-missed=calltailor -disable-output %s 2>&1 | FileCheck %s
@sink = global i32 0

; CHECK-DAG: 'kept' not inlined: it is noinline
define void @kept() noinline {
  ret void
}

; CHECK-DAG: 'again' not inlined: it is recursive; mark the parameter that bounds the recursion
; CHECK-DAG: 'roomy' not inlined: its stack frame would join each level of a recursion that its caller may be part of
define void @again() {
  call void @roomy()
  call void @again()
  ret void
}
define void @roomy() {
  %array = alloca [1000 x i8]
  store volatile i8 0, ptr %array
  ret void
}

; CHECK-DAG: 'sanitized' not inlined: LLVM's inliner says: conflicting attributes
define void @sanitized() sanitize_thread {
  ret void
}

; CHECK-DAG: 'large' not inlined: 'caller' would have more than 8 instructions
define void @large() {
  store volatile i32 1, ptr @sink
  store volatile i32 2, ptr @sink
  store volatile i32 3, ptr @sink
  ret void
}

; CHECK-DAG: 'caller' keeps an indirect call: its possible targets are unknown or too many
define void @caller(ptr %unknown) {
  call void @kept()
  call void @again()
  call void @sanitized()
  call void @large()
  call void %unknown()
  ret void
}

; CHECK-DAG: 'small' not inlined: its caller stays a function of its own for another reason
define void @small() {
  ret void
}
define internal void @belowTheLimit() {
  call void @small()
  call void @large()
  ret void
}
define void @top() {
  call void @belowTheLimit()
  call void @belowTheLimit()
  ret void
}
