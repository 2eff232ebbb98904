// malloc and its kin, arrays from new, and stack arrays whose size is only known at run time.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace run_time_sizes {

using Word = std::uint32_t;

struct alignas(64) Line {
  Word first = 9;
};

inline std::uint64_t run(Word i, const Word* data) {
  const Word count = 1 + data[i] % 9;
  auto* on_stack = static_cast<Word*>(__builtin_alloca(count * sizeof(Word)));
  auto* zeros = static_cast<Word*>(std::calloc(count, sizeof(Word)));
  const auto lines = std::make_unique<Line[]>(1 + i % 3);
  zeros[i % count] = i;
  // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage): a kernel's never fails.
  zeros = static_cast<Word*>(std::realloc(zeros, 100 + count * sizeof(Word)));
  for (Word k = 0; k < count; ++k) on_stack[k] = zeros[k] + data[k];
  std::free(zeros);
  return on_stack[i % count] + lines[i % 3].first +
         reinterpret_cast<std::uintptr_t>(&lines[0]) % 64;
}

}  // namespace run_time_sizes
