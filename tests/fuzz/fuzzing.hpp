// A parser under libFuzzer must throw MalformedInput, or give something that it can write and read
// again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/bytes.hpp"
#include "support/internal_error.hpp"

namespace kiln::testing {

/// `read` turns bytes into a value, and `write` does the reverse.
int check_round_trip(const std::uint8_t* data, std::size_t size, auto read, auto write) {
  std::string written;
  try {
    written = write(read(std::string_view(reinterpret_cast<const char*>(data), size)));
  } catch (const MalformedInput&) {
    return 0;
  }
  ensure(write(read(written)) == written, "what was written reads back as the same");
  return 0;
}

}  // namespace kiln::testing

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
