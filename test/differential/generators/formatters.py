"""A variadic function that walks constant formats, and scans them with the C library.

A directive is a percent sign, a letter and perhaps a text that ends in a semicolon.
"""
from collections import namedtuple

from .program import Taste, block, main_function, one_file

# Use gives the text after the letter, and the arguments, for one occurrence in a format.
Directive = namedtuple("Directive", "code use")
# For each type: its conversion in printf, some arguments, and how a value v is made a number.
Type = namedtuple("Type", "conversion values number")
TYPES = {"int": Type("%d", ["-7", "42", "(int)(h >> 9)", "(char)65"], "v"),
         "long": Type("%ld", ["-70000L", "(long)(h >> 1)"], "v"),
         "long long": Type("%llx", ["0x123456789abLL", "h * 70001LL"], "v ^ v >> 32"),
         "double": Type("%.2f", ["1.5", "-0.25f", "h % 1000 / 8.0"], "(int)(v * 8)"),
         "long double": Type("%.1Lf", ["2.5L", "(long double)(h % 64)"], "(int)(v * 2)"),
         "const char *": Type("%s", ['"word"', '""', 'OPAQUE(&"other"[1])'], "strlen(v) + *v"),
         "unsigned *": Type(None, ["&cells[0]", "&cells[h & 1]"], "*v += 3"),
         "Ints": Type(None, ["(Ints){3, h}"], "v.a * 3 + v.b"),
         "Mixed": Type(None, ["(Mixed){0.5, h}", "(Mixed){h % 9, 4}"], "(int)(v.a * 2) + v.b"),
         "Floats": Type(None, ["(Floats){1.5f, h % 32, 4}"], "(int)(v.a * 2 + v.b * 4 + v.c)"),
         "Large": Type(None, ["(Large){1, h, 3}"], "v.a + v.b * 5 + v.c")}
WEIGHTS = {"int": 4, "long": 2, "double": 4, "const char *": 2, "unsigned *": 2}
HEADER = """\
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct { unsigned a, b; } Ints;
typedef struct { double a; long long b; } Mixed;
typedef struct { float a, b, c; } Floats;
typedef struct { long long a, b, c; } Large;
static unsigned cells[2];
NOINLINE static unsigned printed(unsigned h, const char *format, va_list list) {
  char text[96];
  MIX(vsnprintf(text, sizeof text, format, list));
  for (const char *at = text; *at; ++at) MIX(*at);
  return h;
}"""
SMALL_NUMBERS = ["0", "7", "12", "-3", "+45", " 19", "\\t-8", "077", "089", "0x1F", "0X", "0xg", "zz", "101", "", "-",
                 "+ 1", "- 2", "-0", "12ab", "2147483647"]
LARGE_NUMBERS = ["2147483648", "-2147483649", "4294967296", "9223372036854775807", "9223372036854775808",
                 "-9223372036854775808", "-9223372036854775809", "18446744073709551615", "18446744073709551616",
                 "-18446744073709551615", "0xffffffffffffffffff"]
WORDS = ["", "a", "ab", "abc", "abd", "cab", "b,c", "aa9", "Zz 1", "9_x", "\\351a"]
SKIP = "at = strchr(at, ';') + 1;"


class Formatter:
    def __init__(self, rng):
        self.rng, self.taste, self.helpers = rng, Taste(rng), []
        self.directives = [self.argument() for _ in range(rng.randint(2, 5))]
        self.directives += [self.scan() for _ in range(rng.choice([0, 1, 2, 4]))]

    def specifiers(self):
        return "NOINLINE static" if self.taste.often("noinline", 0, 0.5, 1) else "static"

    def helper(self, parameter, body):
        name = f"take{len(self.helpers)}"
        self.helpers.append(f"{self.specifiers()} unsigned {name}(unsigned h, {parameter}) {{ {body} return h; }}")
        return name

    def argument(self):
        name = self.taste.pick(**{name: (WEIGHTS.get(name, 0.5), name.strip) for name in TYPES})
        kind = TYPES[name]

        def take(source):
            return f"{{ {name} v = va_arg({source}, {name}); MIX({kind.number}); }}"

        def copied(use):
            return f"{{ va_list copy; va_copy(copy, *list); {use} va_end(copy); }} {take('*list')}"

        code = self.taste.pick(
            here=(4, lambda: take("*list")),
            pointer=(3, lambda: f"h = {self.helper('va_list *list', take('*list'))}(h, list);"),
            peek=(1, lambda: copied(take("copy"))),
            value=(1, lambda: copied(f"h = {self.helper('va_list list', take('list'))}(h, copy);")),
            either=(0.5, lambda: f"if (h & 4) {take('*list')} else (void)va_arg(*list, {name});"),
            library=(1, lambda: kind.conversion and copied(f'h = printed(h, "{kind.conversion}", copy);')))
        if self.taste.often("repeat", 0, 0, 0.4):
            def use():
                count = self.rng.randint(0, 4)
                return "", [self.rng.choice([str(count), f"OPAQUE({count})"]), *self.rng.choices(kind.values, k=count)]
            return Directive(f"for (int left = va_arg(*list, int); left; --left) {{ {code} }}", use)
        return Directive(code, lambda: ("", [self.rng.choice(kind.values)]))

    def conversion(self):
        rng = self.rng
        base = rng.choice([0, 0, 2, 8, 10, 10, 16, 36])
        call = f"{rng.choice(['strtol', 'strtoul', 'strtoll', 'strtoull'])}(at, {{}}, {base})"
        end, after = rng.choice([("&end", "MIX(end - at); at = end;"), ("&end", "MIX(*end);"), ("0", "")])
        return (f"{{ char *end; {rng.choice(['', 'errno = 0;'])} unsigned long long v = {call.format(end)}; "
                f"MIX(v ^ v >> 32); {rng.choice(['', 'MIX(errno);'])} {after} }} {SKIP}", SMALL_NUMBERS + LARGE_NUMBERS)

    def scan(self):
        rng = self.rng
        test = rng.choice(["isalpha", "isdigit", "isalnum", "isspace", "isupper", "islower", "isxdigit"])
        test = rng.choice(["{}", "({})"]).format(test)
        letter, letters = rng.choice(["'a'", "'c'", "0", "'a' + 256", "'a' + h % 3"]), rng.choice(["ab", "abc9", ""])
        code, texts = self.taste.pick(
            strtol=(4, self.conversion),
            atoi=(1, lambda: (f"MIX({rng.choice(['atoi', 'atol'])}(at)); {SKIP}", SMALL_NUMBERS)),
            strchr=(1, lambda: (f"{{ const char *p = strchr(at, {letter}); MIX(p ? p - at : -1); }} {SKIP}", WORDS)),
            memchr=(1, lambda: (f"{{ const char *p = memchr(at, {letter}, strcspn(at, \";\") + {rng.randint(0, 2)}); "
                                "MIX(p ? p - at : -1); } at = (const char *)memchr(at, ';', strlen(at)) + 1;", WORDS)),
            strspn=(1, lambda: (f'at += strspn(at, "{letters}"); MIX(*at); {SKIP}', WORDS)),
            strcspn=(1, lambda: (f'MIX(strcspn(at, "{letters}")); at += strcspn(at, ";") + 1;', WORDS)),
            strncmp=(1, lambda: (f'{{ int order = strncmp(at, "abc", {rng.randint(0, 4)}); '
                                 f"MIX((order > 0) - (order < 0)); }} {SKIP}", WORDS)),
            ctype=(2, lambda: (f"for (; {test}((unsigned char)*at); ++at) "
                               f"MIX({rng.choice(['toupper', 'tolower', ''])}((unsigned char)*at)); {SKIP}", WORDS)))
        return Directive(code, lambda: (rng.choice(texts) + ";", []))

    def call(self):
        rng, text, arguments = self.rng, "", []
        weights = [rng.choice([1, 1, 6]) for _ in self.directives]
        for index in rng.choices(range(len(weights)), weights, k=rng.choice([1, 3, 6, 10, 14, 20])):
            suffix, values = self.directives[index].use()
            text += f"{rng.choice(['', '', '', 'x', ', '])}%{chr(ord('A') + index)}{suffix}"
            arguments += values
        if self.taste.often("rest", 0, 0, 0.5):
            kinds = rng.choices([kind for kind in TYPES.values() if kind.conversion], k=rng.randint(0, 5))
            text += "%!" + " ".join(kind.conversion for kind in kinds)
            arguments += [rng.choice(kind.values) for kind in kinds]
        return ", ".join([f'"{text}"', *arguments])

    def parts(self, counts=(2, 4)):
        rng = self.rng
        cases = [f"case '{chr(ord('A') + index)}': {directive.code} break;"
                 for index, directive in enumerate(self.directives)]
        loop = block("while (*at)", ["if (*at++ != '%') { MIX(at[-1]); continue; }", block("switch (*at++)", [
            *cases, "case '!': h = printed(h, at, *list); at += strlen(at); break;"])])
        walk = []
        if rng.random() < 0.5:
            walk = [block(f"{self.specifiers()} unsigned walk(unsigned h, {rng.choice(['', 'MARK '])}const char *at, "
                          "va_list *list)", [loop, "return h;"])]
            loop = "h = walk(h, at, list);"
        fixed = rng.choices(["int", "double", "long long"], k=rng.choice([0, 0, 1, 3, 6]))
        once = ["at = format;", "va_start(arguments, format);", loop, "va_end(arguments);"]
        parameters = "".join(f"{kind} fixed{index}, " for index, kind in enumerate(fixed))
        top = block(f"{self.specifiers()} unsigned emit(unsigned h, {parameters}MARK const char *format, ...)",
                    ["va_list arguments, *list = &arguments;", "const char *at;",
                     *(f"MIX(fixed{index});" for index in range(len(fixed))),
                     *once * rng.choice([1, 1, 1, 2]), "return h;"])
        calls = [f"errno = 0; h = emit(h, {'h % 50, ' * len(fixed)}{self.call()}); MIX(cells[0] - cells[1]);\n"
                 'printf("errno %d\\n", errno);' for _ in range(rng.randint(*counts))]
        return [HEADER, *self.helpers, *walk, top, main_function(calls)]


def write(rng, has_cxx_library):
    return one_file(rng, Formatter(rng).parts())
