#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>

#include "../peer.hpp"
#include "ways.hpp"

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void saxpy_from_memory(int n, const float* a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = *a * x[i] + y[i];
}

struct Chain {
  Chain() { check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }

  void issue(float a) const {
    for (int launch = 0; launch < chain_launches; ++launch) {
      saxpy<<<1, chain_elements, 0, stream>>>(chain_elements, a, x.data(), y.data());
    }
  }

  void capture(const std::function<void()>& work) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    work();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph));
    std::size_t count = nodes.size();
    check(cudaGraphGetNodes(graph, nodes.data(), &count));
  }

  peer::Array<float> a{std::vector<float>(1)};
  peer::Array<float> x{std::vector<float>(chain_elements, 1)};
  peer::Array<float> y{std::vector<float>(chain_elements)};
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  std::vector<cudaGraphNode_t> nodes = std::vector<cudaGraphNode_t>(chain_launches);
};

Way way(const char* name, const std::shared_ptr<Chain>& chain, void (*start)(Chain&, float)) {
  peer::synchronize();  // For the uploads, which the stream does not wait for.
  return {name, [=](float a) { start(*chain, a); },
          [=] { check(cudaStreamSynchronize(chain->stream)); },
          [=] { return chain->y.download(); }};
}

Way issued() {
  return way("CUDA runtime, issued", std::make_shared<Chain>(),
             [](Chain& chain, float a) { chain.issue(a); });
}

Way graph_with_updated_nodes() {
  const auto made = std::make_shared<Chain>();
  made->capture([&] { made->issue(0); });
  return way("CUDA graph, each node updated", made, [](Chain& chain, float a) {
    int n = chain_elements;
    float* x = chain.x.data();
    float* y = chain.y.data();
    void* arguments[] = {&n, &a, &x, &y};
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(saxpy), 1, chain_elements, 0,
                                      arguments};
    for (cudaGraphNode_t node : chain.nodes) {
      check(cudaGraphExecKernelNodeSetParams(chain.runnable, node, &launch));
    }
    check(cudaGraphLaunch(chain.runnable, chain.stream));
  });
}

Way graph_with_value_in_memory() {
  const auto made = std::make_shared<Chain>();
  made->capture([&] {
    for (int launch = 0; launch < chain_launches; ++launch) {
      saxpy_from_memory<<<1, chain_elements, 0, made->stream>>>(chain_elements, made->a.data(),
                                                                made->x.data(), made->y.data());
    }
  });
  return way("CUDA graph, value read from memory", made, [](Chain& chain, float a) {
    check(cudaMemcpyAsync(chain.a.data(), &a, sizeof a, cudaMemcpyHostToDevice, chain.stream));
    check(cudaGraphLaunch(chain.runnable, chain.stream));
  });
}

}  // namespace

std::vector<Way> cuda_ways() {
  return {issued(), graph_with_updated_nodes(), graph_with_value_in_memory()};
}

}  // namespace bench
