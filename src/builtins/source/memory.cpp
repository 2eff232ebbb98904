// <cstring>, and the integer functions of <cstdlib>.
#include <cstddef>

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {
namespace {

using Byte = unsigned char;
using Word = std::uint32_t;
using std::size_t;

/// How many of the first bytes can move as words.
size_t bytes_in_words(const void* a, const void* b, size_t size) {
  const auto both = reinterpret_cast<std::uintptr_t>(a) | reinterpret_cast<std::uintptr_t>(b);
  return both % sizeof(Word) == 0 ? size - size % sizeof(Word) : 0;
}

Word& word_at(Byte* start, size_t offset) { return *reinterpret_cast<Word*>(start + offset); }

Byte* copy_upwards(Byte* to, Byte* from, size_t size) {
  const size_t in_words = bytes_in_words(to, from, size);
  for (size_t at = 0; at < in_words; at += sizeof(Word)) word_at(to, at) = word_at(from, at);
  for (size_t at = in_words; at < size; ++at) to[at] = from[at];
  return to;
}

Byte* copy_downwards(Byte* to, Byte* from, size_t size) {
  const size_t in_words = bytes_in_words(to, from, size);
  for (size_t end = size; end > in_words; --end) to[end - 1] = from[end - 1];
  for (size_t end = in_words; end > 0; end -= sizeof(Word)) {
    word_at(to, end - sizeof(Word)) = word_at(from, end - sizeof(Word));
  }
  return to;
}

size_t length_up_to(const Byte* text, size_t most) {
  size_t length = 0;
  while (length < most && text[length] != 0) ++length;
  return length;
}

int compare(const Byte* a, const Byte* b, size_t most, bool stop_at_zero) {
  for (size_t at = 0; at < most; ++at) {
    if (a[at] != b[at] || (stop_at_zero && a[at] == 0)) return a[at] - b[at];
  }
  return 0;
}

Byte* find(Byte* start, int wanted, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    if (start[at] == static_cast<Byte>(wanted)) return start + at;
  }
  return nullptr;
}

Byte* find_last(Byte* start, int wanted, size_t size) {
  for (size_t end = size; end > 0; --end) {
    if (start[end - 1] == static_cast<Byte>(wanted)) return start + end - 1;
  }
  return nullptr;
}

constexpr size_t no_limit = ~size_t{0};

size_t length(const Byte* text) { return length_up_to(text, no_limit); }

/// The length of the start of `text` whose characters are all in `set`, or all not.
size_t span(const Byte* text, Byte* set, bool inside) {
  size_t at = 0;
  while (text[at] != 0 && (find(set, text[at], length(set)) != nullptr) == inside) ++at;
  return at;
}

Byte* append(Byte* to, Byte* from, size_t count) {
  copy_upwards(to, from, count)[count] = 0;
  return to + count;
}

}  // namespace

KILN_BUILTIN(Byte*, memcpy)(Byte* to, Byte* from, size_t size) {
  return copy_upwards(to, from, size);
}

KILN_BUILTIN(Byte*, memmove)(Byte* to, Byte* from, size_t size) {
  return to < from ? copy_upwards(to, from, size) : copy_downwards(to, from, size);
}

KILN_BUILTIN(Byte*, memset)(Byte* to, int value, size_t size) {
  const auto byte = static_cast<Byte>(value);
  const size_t in_words = bytes_in_words(to, to, size);
  for (size_t at = 0; at < in_words; at += sizeof(Word)) word_at(to, at) = byte * 0x0101'0101U;
  for (size_t at = in_words; at < size; ++at) to[at] = byte;
  return to;
}

KILN_BUILTIN(int, memcmp)(Byte* a, Byte* b, size_t size) { return compare(a, b, size, false); }
KILN_BUILTIN(int, bcmp)(Byte* a, Byte* b, size_t size) { return compare(a, b, size, false); }
KILN_BUILTIN(int, strcmp)(Byte* a, Byte* b) { return compare(a, b, no_limit, true); }
KILN_BUILTIN(int, strncmp)(Byte* a, Byte* b, size_t most) { return compare(a, b, most, true); }

KILN_BUILTIN(size_t, strlen)(Byte* text) { return length(text); }
KILN_BUILTIN(size_t, strnlen)(Byte* text, size_t most) { return length_up_to(text, most); }
KILN_BUILTIN(size_t, strspn)(Byte* text, Byte* set) { return span(text, set, true); }
KILN_BUILTIN(size_t, strcspn)(Byte* text, Byte* set) { return span(text, set, false); }

KILN_BUILTIN(Byte*, memchr)(Byte* start, int c, size_t size) { return find(start, c, size); }
KILN_BUILTIN(Byte*, memrchr)(Byte* start, int c, size_t size) { return find_last(start, c, size); }
KILN_BUILTIN(Byte*, strchr)(Byte* text, int c) { return find(text, c, length(text) + 1); }
KILN_BUILTIN(Byte*, strrchr)(Byte* text, int c) { return find_last(text, c, length(text) + 1); }

KILN_BUILTIN(Byte*, strpbrk)(Byte* text, Byte* set) {
  text += span(text, set, false);
  return *text != 0 ? text : nullptr;
}

KILN_BUILTIN(Byte*, strstr)(Byte* text, Byte* part) {
  for (const size_t size = length(part); compare(text, part, size, true) != 0; ++text) {
    if (*text == 0) return nullptr;
  }
  return text;
}

KILN_BUILTIN(Byte*, stpcpy)(Byte* to, Byte* from) { return append(to, from, length(from)); }
KILN_BUILTIN(Byte*, strcpy)(Byte* to, Byte* from) {
  return copy_upwards(to, from, length(from) + 1);
}

KILN_BUILTIN(Byte*, stpncpy)(Byte* to, Byte* from, size_t size) {
  const size_t count = length_up_to(from, size);
  kiln_builtin_memset(to + count, 0, size - count);
  return copy_upwards(to, from, count) + count;
}

KILN_BUILTIN(Byte*, strncpy)(Byte* to, Byte* from, size_t size) {
  kiln_builtin_stpncpy(to, from, size);
  return to;
}

KILN_BUILTIN(Byte*, mempcpy)(Byte* to, Byte* from, size_t size) {
  return copy_upwards(to, from, size) + size;
}

KILN_BUILTIN(Byte*, memccpy)(Byte* to, Byte* from, int last, size_t size) {
  const Byte* found = find(from, last, size);
  Byte* end = kiln_builtin_mempcpy(to, from, found ? found - from + 1 : size);
  return found ? end : nullptr;
}

// A kernel's locale is "C".
KILN_BUILTIN(int, strcoll)(Byte* a, Byte* b) { return kiln_builtin_strcmp(a, b); }
KILN_BUILTIN(size_t, strxfrm)(Byte* to, Byte* from, size_t room) {
  const size_t count = length(from);
  if (count < room) append(to, from, count);
  return count;
}

KILN_BUILTIN(Byte*, strncat)(Byte* to, Byte* from, size_t most) {
  append(to + length(to), from, length_up_to(from, most));
  return to;
}

KILN_BUILTIN(Byte*, strcat)(Byte* to, Byte* from) {
  return kiln_builtin_strncat(to, from, no_limit);
}

// What std::wstring_view calls, and std::find for any integer of that size.
// NOLINTBEGIN(bugprone-macro-parentheses): Char is a type.
#define KILN_WIDE_TEXT(prefix, Char)                                        \
  KILN_BUILTIN(size_t, prefix##wcslen)(Char * text) {                       \
    size_t count = 0;                                                       \
    while (text[count] != 0) ++count;                                       \
    return count;                                                           \
  }                                                                         \
  KILN_BUILTIN(Char*, prefix##wmemchr)(Char * start, Char c, size_t size) { \
    for (size_t at = 0; at < size; ++at) {                                  \
      if (start[at] == c) return start + at;                                \
    }                                                                       \
    return nullptr;                                                         \
  }                                                                         \
  KILN_BUILTIN(int, prefix##wmemcmp)(Char * a, Char * b, size_t size) {     \
    for (size_t at = 0; at < size; ++at) {                                  \
      if (a[at] != b[at]) return a[at] < b[at] ? -1 : 1;                    \
    }                                                                       \
    return 0;                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
KILN_WIDE_TEXT(, wchar_t)
KILN_WIDE_TEXT(windows_, char16_t)

// What _FORTIFY_SOURCE calls, with the room at `to` last. No builtin traps, so that goes unchecked.
#define KILN_FORTIFIED(name, Source)                                                 \
  KILN_BUILTIN(Byte*, __##name##_chk)(Byte * to, Source from, size_t size, size_t) { \
    return kiln_builtin_##name(to, from, size);                                      \
  }
#define KILN_FORTIFIED_UNSIZED(name)                                    \
  KILN_BUILTIN(Byte*, __##name##_chk)(Byte * to, Byte * from, size_t) { \
    return kiln_builtin_##name(to, from);                               \
  }
KILN_FORTIFIED(memcpy, Byte*)
KILN_FORTIFIED(mempcpy, Byte*)
KILN_FORTIFIED(memmove, Byte*)
KILN_FORTIFIED(memset, int)
KILN_FORTIFIED(strncpy, Byte*)
KILN_FORTIFIED(stpncpy, Byte*)
KILN_FORTIFIED(strncat, Byte*)
KILN_FORTIFIED_UNSIZED(strcpy)
KILN_FORTIFIED_UNSIZED(stpcpy)
KILN_FORTIFIED_UNSIZED(strcat)

KILN_BUILTIN(int, abs)(int x) { return x < 0 ? -x : x; }
KILN_BUILTIN(long, labs)(long x) { return x < 0 ? -x : x; }
KILN_BUILTIN(long long, llabs)(long long x) { return x < 0 ? -x : x; }

template <class Integer>
struct Quotient {
  Integer quotient;
  Integer remainder;
};

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
KILN_BUILTIN(Quotient<int>, div)(int a, int b) { return {a / b, a % b}; }
KILN_BUILTIN(Quotient<long>, ldiv)(long a, long b) { return {a / b, a % b}; }
KILN_BUILTIN(Quotient<long long>, lldiv)(long long a, long long b) { return {a / b, a % b}; }

}  // namespace kiln::builtins
