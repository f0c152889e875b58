; The interpreter of docs/evaluator.md: '+' adds, '(' saves the cursor, and ')' goes back there while the sum is small.
; RUN: %opt -passes='print<calltailor-cursors>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=CURSORS
; RUN: %opt -passes='print<calltailor-states>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=STATES
; RUN: %opt -passes='print<calltailor-cursors>,print<calltailor-states>' -S %s | FileCheck %s --check-prefix=SAME
; RUN: %opt -passes=calltailor-specialize -S %s | FileCheck %s --check-prefix=CODE
; CURSORS:      cursors of run:
; CURSORS-NEXT:   dispatches: switch in %loop
; CURSORS-NEXT:   fetches: %op
; CURSORS-NEXT:   cursors: %start, %pc, %next, %back
; CURSORS-NEXT:   saves: store in %open
; CURSORS-NEXT:   reloads: %back
; CURSORS-NEXT:   in memory: ptr at any+0 (saved)

; One state for each place in the program, and what is no cursor is joined.
; STATES:      states of run:
; STATES:        #1 %loop [%pc = @code] knows %sum = 0 -> #2
; STATES:        #3 %loop [%pc = @code+1] -> #4
; The reload is tested against the one resume point. All other values share their states.
; STATES:        #7 %again tests -> #8 if @code+1, #9
; STATES-NEXT:   #8 %again after %back [%back = @code+1] -> #3
; STATES-NEXT:   #9 %again after %back [lost] -> #10
; STATES-NEXT:   #10 %loop [lost]
; STATES-NOT:    %loop [lost]

; CODE:     define internal i32 @run.tailored
; CODE-NOT: switch
; CODE:     br i1 {{.*}}, label %loop.pc1, label %loop.lost, !prof
; SAME-NOT: tailored
; SAME: call i32 @run(ptr @code
target triple = "x86_64-unknown-linux-gnu"
@code = constant [5 x i8] c"(+)+\00"
declare i32 @add(i32)

define i32 @run(ptr "alwaysspecialize" %start, ptr %saved) noinline {
entry:
  br label %loop
loop:
  %pc = phi ptr [ %start, %entry ], [ %next, %plus ], [ %next, %open ], [ %next, %close ], [ %back, %again ]
  %sum = phi i32 [ 0, %entry ], [ %more, %plus ], [ %sum, %open ], [ %sum, %close ], [ %sum, %again ]
  %op = load i8, ptr %pc
  %next = getelementptr inbounds i8, ptr %pc, i64 1
  switch i8 %op, label %end [ i8 43, label %plus  i8 40, label %open  i8 41, label %close ]
plus:
  %more = call i32 @add(i32 %sum)
  br label %loop
open:
  store ptr %next, ptr %saved
  br label %loop
close:
  %small = icmp slt i32 %sum, 100
  br i1 %small, label %again, label %loop
again:
  %back = load ptr, ptr %saved
  br label %loop
end:
  ret i32 %sum
}

define i32 @caller(ptr %saved) {
  %sum = call i32 @run(ptr @code, ptr %saved)
  ret i32 %sum
}
