// A rule that lacks its namespace, is mangled or has a slip gets a remark that names the function.
// RUN: printf '[always_specialize]\nfun:blur=radius\nfun:_ZN5image4blurEii=radius\nfun:image::blurr=radius\nfun:sharpen=by\n' > %t.marks
// RUN: %cxx -O2 -c %s -o %t.o %arg-marks=%t.marks -Rpass-missed=calltailor 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %cxx -O2 -c %s -o %t.o %arg-marks=%t.marks 2>&1 | count 0
// CHECK: remark: {{.*}}.marks:2: no function in this file is named 'blur'; did you mean 'image::blur'?
// CHECK: remark: {{.*}}.marks:3: {{.*}} did you mean 'image::blur'?
// CHECK: remark: {{.*}}.marks:4: {{.*}} did you mean 'image::blur'?
// CHECK: remark: {{.*}}.marks:5: no function in this file is named 'sharpen' [
namespace image {
int blur(int x, int radius) { return x / radius; }
} // namespace image
