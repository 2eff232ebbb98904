#include <array>
#include <cstdint>
#include <kiln/cuda.hpp>
#include <kiln/host.hpp>
#include <kiln/opencl.hpp>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

/// A second accelerator's buffer stands for foreign memory, so that no test needs an SDK. On opencl
/// it would be in another context: see opencl_handles_test.cpp.
class NativeMemory : public OnEachBackend {
 protected:
  Buffer<int> foreign;

  void SetUp() override {
    if (GetParam() >= Backend::opencl && GetParam() <= Backend::webgl) {
      GTEST_SKIP() << "this back end's memory has no addresses";
    }
    foreign = context.create_accelerator(GetParam()).upload({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  }

  static int* pointer(View<int> view) {
    return GetParam() == Backend::cuda ? cuda::native_pointer(view) : host::native_pointer(view);
  }

  Buffer<int> borrow(int* data, std::int64_t count) {
    return GetParam() == Backend::cuda ? cuda::borrow_buffer(gpu, data, count)
                                       : host::borrow_buffer(gpu, data, count);
  }
};
KILN_ON_EACH_BACKEND(NativeMemory);

void negate_four(Index1D i, View<int> values) {
  for (int lane = 0; lane < 4; ++lane) values[4 * i + lane] *= -1;
}

TEST_P(NativeMemory, HasAPointerForEachView) {
  EXPECT_EQ(pointer(foreign.view().subview(3)), pointer(foreign) + 3);
  EXPECT_EQ(pointer({}), nullptr);
  const View<int> stale = foreign;
  foreign = {};
  EXPECT_THAT([&] { pointer(stale); }, throws<InvalidArgument>("freed"));
}

TEST_P(NativeMemory, IsUsedInPlaceAtAnyAlignmentAndNeverFreed) {
  {
    auto middle = borrow(pointer(foreign) + 1, 8);
    gpu.launch<negate_four>(2, middle);
    gpu.copy(std::array{10}, middle.view().subview(0, 1));
    EXPECT_THAT(middle.download(), ElementsAre(10, -2, -3, -4, -5, -6, -7, -8));
  }
  EXPECT_THAT(foreign.download(), ElementsAre(0, 10, -2, -3, -4, -5, -6, -7, -8, 9));
}

TEST_P(NativeMemory, IsCastByItsTrueAlignment) {
  auto odd = borrow(pointer(foreign) + 1, 5);
  EXPECT_THROW((void)odd.view().subview(0, 4).cast<double>(), InvalidArgument);
  EXPECT_EQ(odd.view().subview(1).cast<double>().size(), 2);
}

TEST_P(NativeMemory, MayNotOverlapAnotherBuffer) {
  int* const data = pointer(foreign);
  auto middle = borrow(data + 3, 4);
  EXPECT_THAT([&] { borrow(data, 4); }, throws<InvalidArgument>("overlap"));
  EXPECT_THAT([&] { borrow(data + 6, 2); }, throws<InvalidArgument>("overlap"));
  EXPECT_THAT(borrow(data, 3).download(), ElementsAre(0, 1, 2));
  EXPECT_THAT(borrow(data + 7, 3).download(), ElementsAre(7, 8, 9));
  middle = {};
  EXPECT_EQ(borrow(data, 10).size(), 10);

  auto own = gpu.allocate<int>(4);
  EXPECT_THAT([&] { borrow(pointer(own) + 1, 1); }, throws<InvalidArgument>("overlap"));
}

TEST_P(NativeMemory, IsRefusedIfItCannotBeRight) {
  auto* const misaligned = reinterpret_cast<int*>(reinterpret_cast<char*>(pointer(foreign)) + 2);
  EXPECT_THAT([&] { borrow(misaligned, 1); }, throws<InvalidArgument>("misaligned", "4"));
  EXPECT_THAT([&] { borrow(nullptr, 1); }, throws<InvalidArgument>("null"));
  EXPECT_THAT([&] { borrow(pointer(foreign), -1); }, throws<InvalidArgument>("negative"));
  EXPECT_THAT([&] { borrow(pointer(foreign), std::int64_t{1} << 62); },
              throws<InvalidArgument>("large"));
  EXPECT_TRUE(borrow(nullptr, 0).empty());
}

using NativeHandles = OnEachBackend;
KILN_ON_EACH_BACKEND(NativeHandles);

TEST_P(NativeHandles, OfAnotherBackEndAreRefused) {
  auto values = gpu.allocate<int>(4);
  int local = 0;
  const auto refusal = throws<InvalidArgument>("no handles", name(GetParam()));
  if (GetParam() != Backend::cuda) {
    EXPECT_THAT([&] { cuda::native_context(gpu); }, refusal);
    EXPECT_THAT([&] { cuda::native_pointer(values); }, refusal);
    EXPECT_THAT([&] { (void)cuda::borrow_stream(gpu, nullptr); }, refusal);
  }
  if (GetParam() != Backend::opencl) {
    EXPECT_THAT([&] { opencl::native_queue(gpu); }, refusal);
    EXPECT_THAT([&] { opencl::native_buffer(values); }, refusal);
    EXPECT_THAT([&] { (void)opencl::borrow_buffer<int>(gpu, {}, 1); }, refusal);
  }
  if (GetParam() != Backend::cpu && GetParam() != Backend::debug) {
    EXPECT_THAT([&] { (void)host::borrow_buffer(gpu, &local, 1); }, refusal);
  }
}

TEST_P(NativeHandles, MakeAStreamWhoseBuffersOutliveTheNativeOne) {
  const bool is_cuda = GetParam() == Backend::cuda;
  if (!is_cuda && GetParam() != Backend::opencl) GTEST_SKIP() << "the host has no native streams";
  Buffer<int> values;
  {
    Stream owner = gpu.create_stream();
    Stream borrower = is_cuda ? cuda::borrow_stream(gpu, cuda::native_stream(owner))
                              : opencl::borrow_stream(gpu, opencl::native_queue(owner));
    values = borrower.upload({1, 2, 3, 4});
    borrower.launch<negate_four>(1, values);
    EXPECT_THAT(owner.download(values), ElementsAre(-1, -2, -3, -4));
    borrower.launch<negate_four>(1, values);
  }
  EXPECT_THAT(values.download(), ElementsAre(1, 2, 3, 4));
}

TEST_P(NativeHandles, OnCudaAreCheckedWithTheDriver) {
  if (GetParam() != Backend::cuda) GTEST_SKIP() << "this is about cuda";
  EXPECT_EQ(cuda::native_context(gpu), cuda::native_context(gpu.create_stream()));
  EXPECT_NE(cuda::native_context(gpu), nullptr);
  std::vector<int> on_host(4);
  EXPECT_THAT([&] { (void)cuda::borrow_buffer(gpu, on_host.data(), 4); },
              throws<InvalidArgument>("this GPU can address"));
  EXPECT_THAT(cuda::borrow_stream(gpu, nullptr).upload({1, 2}).download(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace kiln::testing
