// <cctype>, in the "C" locale.
#include "builtins/source/builtin.hpp"

namespace kiln::builtins {
namespace {

bool between(int c, int first, int last) { return c >= first && c <= last; }
bool is_digit(int c) { return between(c, '0', '9'); }
bool is_lower(int c) { return between(c, 'a', 'z'); }
bool is_upper(int c) { return between(c, 'A', 'Z'); }
bool is_letter(int c) { return is_lower(c) || is_upper(c); }
bool is_visible(int c) { return between(c, '!', '~'); }

constexpr int case_bit = 'a' - 'A';

}  // namespace

KILN_BUILTIN(int, isalnum)(int c) { return is_letter(c) || is_digit(c); }
KILN_BUILTIN(int, isalpha)(int c) { return is_letter(c); }
KILN_BUILTIN(int, isblank)(int c) { return c == ' ' || c == '\t'; }
KILN_BUILTIN(int, iscntrl)(int c) { return between(c, 0, 0x1F) || c == 0x7F; }
KILN_BUILTIN(int, isdigit)(int c) { return is_digit(c); }
KILN_BUILTIN(int, isgraph)(int c) { return is_visible(c); }
KILN_BUILTIN(int, islower)(int c) { return is_lower(c); }
KILN_BUILTIN(int, isprint)(int c) { return is_visible(c) || c == ' '; }
KILN_BUILTIN(int, ispunct)(int c) { return is_visible(c) && !is_letter(c) && !is_digit(c); }
KILN_BUILTIN(int, isspace)(int c) { return c == ' ' || between(c, '\t', '\r'); }
KILN_BUILTIN(int, isupper)(int c) { return is_upper(c); }
KILN_BUILTIN(int, isxdigit)(int c) { return is_digit(c) || between(c | case_bit, 'a', 'f'); }
KILN_BUILTIN(int, tolower)(int c) { return is_upper(c) ? c + case_bit : c; }
KILN_BUILTIN(int, toupper)(int c) { return is_lower(c) ? c - case_bit : c; }

}  // namespace kiln::builtins
