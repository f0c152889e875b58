; Protection changes only what it records, the specializer restores all of it, and what is left is an error.
; RUN: %opt -passes='calltailor-protect<O2;pipeline;before-inliner>' -S %s | FileCheck %s --check-prefix=PROTECTED
; RUN: %opt -passes='calltailor-protect<O2;pipeline;before-inliner>,calltailor-specialize,calltailor-verify' -S %s > %t
; RUN: %opt -passes=verify -S %s | diff - %t
; RUN: not %opt -passes=calltailor-protect,calltailor-verify -disable-output %s 2>&1 | FileCheck %s --check-prefix=LEFT
; PROTECTED: @calltailor.keep.marked = {{.*}} @scale
; PROTECTED: define linkonce_odr i32 @scale({{.*}}) #[[FUNCTION:[0-9]+]]
; PROTECTED: call i32 @scale({{.*}}) #[[CALL:[0-9]+]]
; PROTECTED: attributes #[[FUNCTION]] = { noinline nomerge optsize "calltailor-protection"="marked -alwaysinline {{.*}}"disable-tail-calls"="true" }
; PROTECTED: attributes #[[CALL]] = { "calltailor-protection-not-forced" }
; LEFT: error: {{.*}} calltailor has left calltailor.keep.marked unfinished
define available_externally i32 @scale(i32 %x, i32 "alwaysspecialize" %by) alwaysinline {
  %product = mul i32 %x, %by
  ret i32 %product
}

define i32 @caller(i32 %x) {
  %result = call i32 @scale(i32 %x, i32 %x) alwaysinline
  ret i32 %result
}
