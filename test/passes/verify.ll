; calltailor-verify rejects a call of one of our functions that LLVM's verifier accepts, and that does not fit.
; RUN: split-file %s %t
; RUN: cat %t/callees.ll %t/fits.ll | %opt -passes=calltailor-verify -disable-output
; RUN: cat %t/callees.ll %t/convention.ll | not %opt -passes=calltailor-verify -disable-output 2>&1 | grep 'in its calling convention'
; RUN: cat %t/callees.ll %t/type.ll | not %opt -passes=calltailor-verify -disable-output 2>&1 | grep 'in its type'
; RUN: cat %t/callees.ll %t/place.ll | not %opt -passes=calltailor-verify -disable-output 2>&1 | grep "in 'byval' of argument 2"
; RUN: cat %t/callees.ll %t/shadow.ll | not %opt -passes=calltailor-verify -disable-output 2>&1 | grep "in 'noundef' of argument 1"

;--- callees.ll
define internal i32 @f.tailored.1(i32 %n, ptr %p) sanitize_memory {
  ret i32 %n
}
define i32 @users(i32 %n) {
  ret i32 %n
}
;--- fits.ll
define void @caller(ptr %p) {
  call i32 @f.tailored.1(i32 1, ptr nonnull %p)
  call fastcc i32 @users(i64 1)
  ret void
}
;--- convention.ll
define void @caller(ptr %p) {
  call fastcc i32 @f.tailored.1(i32 1, ptr %p)
  ret void
}
;--- type.ll
define void @caller(ptr %p) {
  call i32 @f.tailored.1(i64 1, ptr %p)
  ret void
}
;--- place.ll
define void @caller(ptr %p) {
  call i32 @f.tailored.1(i32 1, ptr byval(i64) %p)
  ret void
}
;--- shadow.ll
define void @caller(ptr %p) {
  call i32 @f.tailored.1(i32 noundef 1, ptr %p)
  ret void
}
