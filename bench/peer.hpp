// What kiln is timed beside. A program has one peer: the CUDA runtime (peer.cu), or one of those
// in cpu/.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

// These mark what both sides of a workload compile from one source. The host may call the first.
#if defined(__CUDACC__)
#define BENCH_SHARED __host__ __device__
#define BENCH_ON_DEVICE __device__
#else
#define BENCH_SHARED
#define BENCH_ON_DEVICE
#endif

/// Each of these throws std::runtime_error if the peer fails.
namespace bench::peer {

inline constexpr int block_size = 256;
constexpr int blocks_for(int threads) { return (threads + block_size - 1) / block_size; }

/// Whether it runs on the host's cores, so that kiln's side is the cpu back end.
bool is_on_host();
std::string name();
std::string compiler();
std::shared_ptr<void> allocate(std::size_t bytes);
void copy(void* to, const void* from, std::size_t bytes);
void synchronize();

template <class T>
class Array {
 public:
  explicit Array(const std::vector<T>& host)
      : size_(host.size()), memory_(allocate(size_ * sizeof(T))) {
    peer::copy(data(), host.data(), size_ * sizeof(T));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

  std::vector<T> download() const {
    std::vector<T> host(size_);
    peer::copy(host.data(), data(), size_ * sizeof(T));
    return host;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

}  // namespace bench::peer
