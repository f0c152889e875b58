// Each mark that cannot work is named where it stands, beside one that is accepted.
// RUN: %cxx -fsyntax-only -Xclang -verify %s
enum class Side { Left };
enum class Colour { Red };
int variable; // expected-note 0-1 {{declared here}}
void good([[always_specialize(1, 255)]] unsigned char, [[always_specialize(Side::Left)]] Side) {}
void large([[always_specialize(256)]] unsigned char) {}    // expected-error {{256 does not fit}}
void negative([[always_specialize(-1)]] unsigned) {}       // expected-error {{-1 does not fit}}
void flag([[always_specialize(2)]] bool) {}                // expected-error {{2 does not fit}}
void other([[always_specialize(Colour::Red)]] Side) {}     // expected-error {{does not fit}}
void twice([[always_specialize(1, 2, 1)]] int) {}          // expected-error {{1 appears twice}}
void real([[always_specialize(1)]] float) {}               // expected-error {{needs a parameter that is an integer}}
void callback([[always_specialize(good)]] int (*)()) {}    // expected-error {{does not fit}}
void variadic([[always_specialize(1)]] int, ...) {}        // expected-error {{variadic}}
void changing([[always_specialize(variable)]] int) {}      // expected-error {{constant expression}} expected-note 0+ {{}}
void listed([[must_specialize(1)]] int) {}                 // expected-error {{takes no}}
[[always_specialize]] void function(int) {}                // expected-error {{applies only to a parameter}}
[[internalize]] int object;                                // expected-error {{applies only to a function}}
using Pointer = void (*)([[always_specialize]] int);       // expected-warning {{not part of a function's type}}
template <class T> void generic([[always_specialize(300)]] T) {} // expected-error {{300 does not fit}}
template void generic<int>(int);
template void generic<char>(char);
