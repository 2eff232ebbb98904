#include "fuzz/fuzzing.hpp"
#include "image/kernel_image.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln;
  return testing::check_round_trip(data, size, decode_table,
                                   [](const KernelTable& table) { return encode(table); });
}
