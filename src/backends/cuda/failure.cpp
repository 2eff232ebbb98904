#include "backends/cuda/failure.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::cuda {
namespace {

constexpr std::string_view find_the_access =
    " If a kernel may have gone out of bounds, run it on the debug back end or in checked mode to "
    "find where.";
constexpr std::string_view shorten_the_launch =
    " A GPU that drives a display limits a kernel's time, so split the work among more launches.";

/// A status after which the context does no more work. Any later call may be the first to give it.
struct Loss {
  int status;
  std::string_view advice{};
};

constexpr std::array<Loss, 16> losses{{
    {214},                      // CUDA_ERROR_ECC_UNCORRECTABLE
    {220},                      // CUDA_ERROR_NVLINK_UNCORRECTABLE
    {226},                      // CUDA_ERROR_CONTAINED
    {700, find_the_access},     // CUDA_ERROR_ILLEGAL_ADDRESS
    {702, shorten_the_launch},  // CUDA_ERROR_LAUNCH_TIMEOUT
    {709},                      // CUDA_ERROR_CONTEXT_IS_DESTROYED
    {710},                      // CUDA_ERROR_ASSERT
    {714, find_the_access},     // CUDA_ERROR_HARDWARE_STACK_ERROR
    {715, find_the_access},     // CUDA_ERROR_ILLEGAL_INSTRUCTION
    {716, find_the_access},     // CUDA_ERROR_MISALIGNED_ADDRESS
    {717, find_the_access},     // CUDA_ERROR_INVALID_ADDRESS_SPACE
    {718, find_the_access},     // CUDA_ERROR_INVALID_PC
    {719, find_the_access},     // CUDA_ERROR_LAUNCH_FAILED
    {721},                      // CUDA_ERROR_TENSOR_MEMORY_LEAK
    {810},                      // CUDA_ERROR_MPS_CLIENT_TERMINATED
    {911},                      // CUDA_ERROR_EXTERNAL_DEVICE
}};

}  // namespace

void throw_failure(Status status, const std::string& message) {
  if (status == Status::out_of_memory) throw OutOfMemory(message);
  const auto* loss = std::ranges::find(losses, static_cast<int>(status), &Loss::status);
  if (loss == losses.end()) throw DeviceError(message);
  throw DeviceLost(format("{}. Its buffers are lost, and CUDA needs the program to be restarted.{}",
                          message, loss->advice));
}

}  // namespace kiln::cuda
