#include "backends/cuda/failure.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "kiln/error.hpp"

namespace kiln::cuda {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StrEq;
using ::testing::ThrowsMessage;

auto failing_with(int status) {
  return [=] { throw_failure(std::bit_cast<Status>(status), "it failed"); };
}

TEST(CudaFailure, IsALossOnlyWhereTheContextIsSpoilt) {
  EXPECT_THAT(failing_with(1), ThrowsMessage<DeviceError>(StrEq("it failed")));
  EXPECT_THAT(failing_with(2), ThrowsMessage<OutOfMemory>(StrEq("it failed")));
  EXPECT_THAT(failing_with(700),
              ThrowsMessage<DeviceLost>(AllOf(HasSubstr("restarted"), HasSubstr("out of bounds"))));
  for (const int status : {214, 220, 709}) EXPECT_THROW(failing_with(status)(), DeviceLost);
  EXPECT_THAT(failing_with(702), ThrowsMessage<DeviceLost>(HasSubstr("more launches")));
}

}  // namespace
}  // namespace kiln::cuda
