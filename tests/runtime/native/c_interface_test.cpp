// As a language that can block would use it. tests/javascript has the page's way.
#include "bindings/c_interface.h"

#include <array>
#include <memory>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void add_index(Index1D i, int scale, StridedView<int> values) { values[i] += scale * i; }

/// As c_interface.h lays them out.
struct Arguments {
  std::int32_t scale;
  std::uint64_t buffer;
  std::int64_t offset;
  std::int64_t extent;
  std::int32_t stride;
  std::int64_t kernel_object = 0;
};

using CInterface = OnEachBackend;
KILN_ON_EACH_BACKEND(CInterface);

TEST_P(CInterface, LaunchesAKernelByNameAndGivesErrorsAsValues) {
  using Entry = detail::ExtentEntry<detail::FunctionKernel<add_index>>;
  const detail::KernelRecord& record = detail::kernel_record<Entry>;
  const kiln_module* module = nullptr;
  kiln_kernel* kernel = nullptr;
  std::int32_t bytes = 0;
  ASSERT_EQ(kiln_finish(kiln_load(record.table, &module)), KILN_DONE);
  EXPECT_EQ(kiln_finish(kiln_find_kernel(module, "absent", &kernel, &bytes)), KILN_MISSING_KERNEL);
  EXPECT_THAT(kiln_message(), HasSubstr("no kernel 'absent'"));
  ASSERT_EQ(kiln_finish(kiln_find_kernel(module, record.type->name(), &kernel, &bytes)), KILN_DONE);
  ASSERT_EQ(bytes, sizeof(Arguments));

  const kiln_options options{static_cast<std::int32_t>(GetParam()), -1, -1, 0, -1, -1, -1, -1, -1};
  kiln_accelerator* opened = nullptr;
  kiln_device device{};
  ASSERT_EQ(kiln_finish(kiln_open(&options, &opened, &device)), KILN_DONE);
  const std::unique_ptr<kiln_accelerator, decltype(&kiln_close)> owner(opened, kiln_close);
  EXPECT_EQ(device.name, gpu.device().name());

  std::array numbers{1, 2, 3, 4, 5};
  kiln_view view{0, 0, {5, 1, 1}, {1, 1, 1}, 1, sizeof(int)};
  ASSERT_EQ(kiln_finish(kiln_allocate(opened, sizeof numbers, 0, &view.buffer)), KILN_DONE);
  EXPECT_EQ(kiln_finish(kiln_write(opened, &view, numbers.data())), KILN_DONE);
  const Arguments odd{10, view.buffer, sizeof(int), 2, 2};
  kiln_grid grid{.extent = {2, 1, 1},
                 .group = {},
                 .shared_bytes = 0,
                 .rank = 1,
                 .group_rank = 0,
                 .has_long_index = 0};
  const kiln_status launched = kiln_finish(kiln_launch(opened, kernel, &grid, &odd));
  if (GetParam() == Backend::debug) {
    EXPECT_EQ(launched, KILN_UNSUPPORTED_FEATURE);
  } else {
    EXPECT_EQ(launched, KILN_DONE);
    EXPECT_EQ(kiln_finish(kiln_read(opened, numbers.data(), &view)), KILN_DONE);
    EXPECT_THAT(numbers, ElementsAre(1, 2, 3, 14, 5));
    grid.extent[0] = 3;
    EXPECT_EQ(kiln_finish(kiln_launch(opened, kernel, &grid, &odd)), KILN_INVALID_ARGUMENT);
  }
  kiln_free(view.buffer);
}

}  // namespace
}  // namespace kiln::testing
