#include "fuzz/fuzzing.hpp"
#include "ir/binary.hpp"
#include "ir/text.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln;
  return testing::check_round_trip(data, size, ir::decode, [](const ir::Module& module) {
    ir::print(module);  // As an error's message or the log would.
    return ir::encode(module);
  });
}
