#include <kiln/opencl.hpp>
#include <numeric>
#include <vector>

#include "backends/opencl/api.hpp"
#include "os/shared_library.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

class OpenClHandles : public OnEachBackend {
 protected:
  static constexpr const char* loader = "libOpenCL.so.1";

  static opencl::Owned<cl_mem> create_buffer(const Accelerator& owner, std::vector<int> values) {
    const opencl::Api api(loader);
    return opencl::create(api.clReleaseMemObject, "test", api.clCreateBuffer,
                          opencl::native_context(owner), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                          values.size() * sizeof(int), values.data());
  }
};
INSTANTIATE_TEST_SUITE_P(, OpenClHandles, ::testing::Values(Backend::opencl),
                         ::testing::PrintToStringParamName());

void add_to(Index1D i, View<int> to, View<const int> from) { to[i] += from[i]; }

TEST_P(OpenClHandles, PartsOfOneForeignBufferWorkTogether) {
  const auto foreign = create_buffer(gpu, {0, 1, 2, 30, 40});
  {
    auto low = opencl::borrow_buffer<int>(gpu, {foreign.get(), 4}, 2);
    auto high = opencl::borrow_buffer<int>(gpu, {foreign.get(), 12}, 2);
    gpu.launch<add_to>(2, low, high);
    EXPECT_EQ(opencl::native_buffer(high).memory, foreign.get());
    EXPECT_EQ(opencl::native_buffer(high.view().subview(1)).byte_offset, 16);
    EXPECT_THAT(low.download(), ElementsAre(31, 42));
  }
  EXPECT_THAT(opencl::borrow_buffer<int>(gpu, {foreign.get()}, 5).download(),
              ElementsAre(0, 31, 42, 30, 40));
}

TEST_P(OpenClHandles, ASubBufferIsAPartOfItsParent) {
  std::vector<int> ramp(2048);
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto parent = create_buffer(gpu, ramp);
  decltype(&clCreateSubBuffer) create_sub_buffer = nullptr;
  os::SharedLibrary(loader, "OpenCL").find(create_sub_buffer, "clCreateSubBuffer");
  const cl_buffer_region region{4096, 8};
  const auto part =
      opencl::create(parent.get_deleter(), "test", create_sub_buffer, parent.get(), cl_mem_flags{},
                     cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);

  auto borrowed = opencl::borrow_buffer<int>(gpu, {part.get()}, 2);
  EXPECT_THAT(borrowed.download(), ElementsAre(1024, 1025));
  EXPECT_THAT([&] { (void)opencl::borrow_buffer<int>(gpu, {parent.get()}, 2048); },
              throws<InvalidArgument>("overlap"));
}

TEST_P(OpenClHandles, AreRefusedIfTooSmallOrOfAnotherContext) {
  const auto small = create_buffer(gpu, {1, 2});
  EXPECT_THAT([&] { (void)opencl::borrow_buffer<int>(gpu, {small.get(), 4}, 2); },
              throws<InvalidArgument>("cl_mem of 8 bytes"));
  const Accelerator other = context.create_accelerator(Backend::opencl);
  EXPECT_THAT([&] { (void)opencl::borrow_buffer<int>(other, {small.get()}, 2); },
              throws<InvalidArgument>("context"));
  EXPECT_THAT([&] { (void)opencl::borrow_stream(other, opencl::native_queue(gpu)); },
              throws<InvalidArgument>("context"));
}

}  // namespace
}  // namespace kiln::testing
