; Before ThinLTO, a caller asks for the marked body and its import list, and a call keeps its declaration's mark.
; RUN: %opt -passes='calltailor-prepare-link<thin-pre-link;before-vectorizer>,calltailor-prepare-link<thin-pre-link;at-end>' \
; RUN:   -S %s | FileCheck %s
; CHECK: define i32 @here({{.*}}) #[[HERE:[0-9]+]]
; CHECK: define i32 @caller() !prof ![[IMPORTS:[0-9]+]]
; CHECK-NEXT: call i32 @elsewhere(i32 "alwaysspecialize" "calltailor-must" 3)
; CHECK: attributes #[[HERE]] = { "calltailor-protection"="thin-import -noinline +function-inline-cost" "function-inline-cost"="1000000000" }
; CHECK: ![[IMPORTS]] = !{!"function_entry_count", i64 -1, i64 {{-?[0-9]+}}, i64 {{-?[0-9]+}}}
declare i32 @elsewhere(i32 "alwaysspecialize" "calltailor-must")

define i32 @here(i32 "alwaysspecialize" %n) noinline {
  ret i32 %n
}

define i32 @caller() {
  %result = call i32 @elsewhere(i32 3)
  ret i32 %result
}
