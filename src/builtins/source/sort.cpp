// std::sort of plain numbers. libc++ keeps that in its compiled library, so kilnc sees no source.
#include "builtins/source/builtin.hpp"

namespace kiln::builtins {
namespace {

/// Shell's sort, which needs no stack, and for a few elements is a plain insertion sort.
template <class T>
void sort(T* values, const T* end) {
  const auto count = static_cast<std::uint32_t>(end - values);
  std::uint32_t gap = 1;
  while (gap < count / 8) gap = 4 * gap + 1;
  for (; gap != 0; gap /= 4) {
    for (std::uint32_t next = gap; next < count; ++next) {
      const T value = values[next];
      std::uint32_t at = next;
      for (; at >= gap && value < values[at - gap]; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  }
}

}  // namespace

#define KILN_SORT(name, T)                                                           \
  KILN_BUILTIN(void, kiln_sort_##name)(std::add_pointer_t<T> first, const T* last) { \
    sort(first, last);                                                               \
  }
KILN_SORT(i8, std::int8_t)
KILN_SORT(u8, std::uint8_t)
KILN_SORT(i16, std::int16_t)
KILN_SORT(u16, std::uint16_t)
KILN_SORT(i32, std::int32_t)
KILN_SORT(u32, std::uint32_t)
KILN_SORT(i64, std::int64_t)
KILN_SORT(u64, std::uint64_t)
KILN_SORT(f32, float)
KILN_SORT(f64, double)

}  // namespace kiln::builtins
