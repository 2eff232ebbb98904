#include "targets/shader/launch_plan.hpp"

#include <gmock/gmock.h>

#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"

namespace kiln::shader {
namespace {

constexpr std::uint64_t gibibyte = 1 << 30;

/// The addresses of two views, which start 8 and 16 bytes into buffers of that size.
std::array<std::uint64_t, 2> addresses(std::uint64_t size, bool mixes_addresses) {
  using namespace tagged_pointer;
  constexpr std::uint32_t header = 16;
  constexpr std::uint32_t bytes = 112;
  const LaunchPlan plan{"k", {{{0}}, {{8}}}, "", bytes, false, 0, 256, mixes_addresses};
  std::array<std::uint64_t, shader_header_offset(header) / 8> given{
      start_of(first_buffer_tag) + 8, start_of(first_buffer_tag + 1) + 16};
  std::array<std::uint64_t, bytes / 8> written{};
  plan.write_arguments(std::as_writable_bytes(std::span(written)), std::as_bytes(std::span(given)),
                       header, {{1, 1, 1}}, std::array{size, size});
  return {written[0], written[1]};
}

TEST(LaunchPlan, LaysBuffersApartWhereTheyFit) {
  EXPECT_THAT(addresses(256, true), ::testing::ElementsAre(256 + 8, 768 + 16));
}

TEST(LaunchPlan, LetsLargeBuffersOverlapOnlyIfTheKernelCannotTell) {
  EXPECT_THAT(addresses(3 * gibibyte, false), ::testing::ElementsAre(256 + 8, 256 + 16));
  EXPECT_THAT([] { addresses(3 * gibibyte, true); },
              ::testing::ThrowsMessage<UnsupportedFeature>(::testing::HasSubstr("4 GiB")));
}

}  // namespace
}  // namespace kiln::shader
