// A graph is built node by node. Capturing a stream would fail if any other thread in the process
// waited for the whole device meanwhile.
#include "backends/cuda/graph.hpp"

#include <deque>

#include "backends/common/grid.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {
namespace {

using runtime::Memory;
using runtime::Runs;

class Chain final : public runtime::Graph {
 public:
  explicit Chain(Reclaimer& reclaimer) : reclaimer_(reclaimer) {
    check(context_.call(api().create_graph, &graph_, 0U), "create a graph");
  }
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() override {
    if (runnable_ != nullptr) context_.call(api().destroy_runnable_graph, runnable_);
    context_.call(api().destroy_graph, graph_);
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    const Address target = to.address() + to_offset;
    const Address origin = from.address() + from_offset;
    if (runs.count > 1) {
      const Status status = add_copy(target, origin, runs);
      // The driver refuses a pitch that is under a run's length or over 2 GiB.
      if (status != Status::invalid_value) return check(status, "record a copy");
    }
    for (std::size_t run = 0; run < runs.count; ++run) {
      check(add_copy(target + run * runs.to_pitch, origin + run * runs.from_pitch, {runs.bytes}),
            "record a copy");
    }
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    const FillNode node{.to = memory.address() + offset, .width = bytes};
    check(add(api().add_fill_node, &node, context_.handle()), "record a clearing");
  }

  void launch(const runtime::Launch& launch) override {
    const auto& kernel = static_cast<const LoadedKernel&>(launch.program);
    backends::for_each_grid(launch, kernel.tiling(), [&](const backends::Grid& grid) {
      backends::write_to_header(grid, launch, launch.arguments);
      Address staged = 0;
      void* parameter = launch.arguments.data();
      if (passes_arguments_in_memory(launch.header_offset)) {
        staged = stage(launch.arguments);
        parameter = &staged;
      }
      const KernelNode node{kernel.function(), grid.groups, kernel.tiling().group,
                            kernel.shared_bytes(), &parameter};
      check(add(api().add_kernel_node, &node), "record a launch");
    });
  }

  // The driver allocates the kernels' local variables in one of these two.
  void finish() override {
    runtime::MemoryPool::making_room([&] {
      check(context_.call(api().instantiate_graph, &runnable_, graph_, nullptr, nullptr,
                          std::size_t{0}),
            "prepare a recording");
    });
  }

  void run(runtime::Queue& queue) override {
    const auto stream = static_cast<StreamHandle>(queue.native());
    runtime::MemoryPool::making_room(
        [&] { check(context_.call(api().launch_graph, runnable_, stream), "replay a recording"); });
  }

 private:
  /// Adds a node that follows the last one.
  Status add(auto add_node, auto... description) {
    NodeHandle node = nullptr;
    const std::size_t earlier = last_ == nullptr ? 0 : 1;
    const Status status = context_.call(add_node, &node, graph_, earlier == 0 ? nullptr : &last_,
                                        earlier, description...);
    if (status == Status::success) last_ = node;
    return status;
  }

  Status add_copy(Address to, Address from, const Runs& runs) {
    const CopyNode node{.from = {.device = from, .pitch = runs.from_pitch},
                        .to = {.device = to, .pitch = runs.to_pitch},
                        .width = runs.bytes,
                        .height = runs.count};
    return add(api().add_copy_node, &node, context_.handle());
  }

  Address stage(std::span<const std::byte> arguments) {
    const Address address = staged_.emplace_back(reclaimer_, arguments.size()).address();
    check(context_.call(api().copy_to_device, address, arguments.data(), arguments.size(),
                        thread_stream()),
          "copy a kernel's arguments");
    check_work(context_.call(api().synchronize_stream, thread_stream()));
    return address;
  }

  Reclaimer& reclaimer_;
  const PrimaryContext& context_ = reclaimer_.context();
  GraphHandle graph_ = nullptr;
  NodeHandle last_ = nullptr;
  RunnableGraphHandle runnable_ = nullptr;
  std::deque<DeviceMemory> staged_;  ///< Arguments that are too large to be parameters.
};

}  // namespace

std::unique_ptr<runtime::Graph> make_graph(Reclaimer& reclaimer) {
  return std::make_unique<Chain>(reclaimer);
}

}  // namespace kiln::cuda
