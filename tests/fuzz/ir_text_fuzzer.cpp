#include "fuzz/fuzzing.hpp"
#include "ir/text.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln;
  return testing::check_round_trip(data, size, ir::parse,
                                   [](const ir::Module& module) { return ir::print(module); });
}
