// Where the templates of kiln::mpi end, and its library begins. Each call that communicates first
// makes sure that the other ranks are making the same one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/mpi/split.hpp"

namespace kiln::mpi::detail {

using namespace kiln::detail;

class Rank;
class SplitMemory;

/// Some slices of a buffer, with no gaps.
struct Block {
  ViewOrigin origin;
  Shape extent;
};

/// As a root, it stands for all the ranks.
inline constexpr int every_rank = -1;

/// A SplitBuffer without its types. If it is empty, every call throws InvalidArgument.
class SplitHandle {
 public:
  SplitHandle() = default;
  SplitHandle(const std::shared_ptr<Rank>& rank, const Shape& extent, std::size_t element_size,
              const Split& split);

  SplitMemory& get() const;

  int rank() const;
  Share share(int rank) const;

  /// With the indices of the whole buffer, and a handle that only `launch` takes.
  Block whole() const;
  Block own() const;
  Block own_with_halos() const;

  /// Its own slices have been written, or may be at any time from now on.
  void note_write() const;
  void expose() const;

  void scatter(const void* from, std::size_t count, int root) const;
  void gather(void* to, int root) const;
  void exchange_halos() const;

 private:
  std::shared_ptr<SplitMemory> memory_;
};

/// Rank 0's `count`, for a scatter.
std::int64_t count_on_first_rank(Rank& rank, std::int64_t count);

/// Launches this rank's part of the call's extent. `first` and `held` lie among the call's
/// `arguments`, and all are changed. `read_only` has the handle of each parameter that is a view of
/// const.
void launch(Rank& rank, const KernelCall& call, std::span<std::byte> arguments, std::int64_t& first,
            std::span<HeldBytes> held, std::span<const std::uint64_t> read_only);

/// How that launch would share its extent out. It changes the arguments too.
Split split_of(Rank& rank, const KernelCall& call, std::span<std::byte> arguments);

/// A call of an algorithm, on which the ranks must agree.
struct AlgorithmCall {
  /// Throws InvalidArgument unless the buffers are the rank's, and are split alike.
  AlgorithmCall(Rank& rank, const char* name, std::vector<const SplitHandle*> buffers,
                std::string particulars);

  Rank& rank;
  std::vector<const SplitHandle*> buffers;
  std::string description;
  std::string particulars;  ///< Bytes that stand for its types and its other arguments.
};

/// Gives a `total` of each rank before `end` that owns any elements, in order.
std::vector<std::byte> totals_before(const AlgorithmCall& call, std::span<const std::byte> total,
                                     int end);

/// Gives every rank the bytes that rank 0 has.
void broadcast(const AlgorithmCall& call, std::span<std::byte> bytes);

/// Gives every rank the sums of all ranks' counts. Throws InvalidArgument if a count of at most
/// `largest` could overflow.
void add_up(const AlgorithmCall& call, std::span<std::uint64_t> counts, std::uint64_t largest);

/// For each limit, how many of this rank's keys have a KeyOrder rank of no more than that.
using CountUpTo =
    std::function<std::vector<std::int64_t>(const std::vector<std::uint64_t>& limits)>;

/// Each rank's part of the buffers is sorted by keys of `width` bits. This moves each element to
/// the rank that owns its place among them all, where equal keys keep their order. Returns where
/// each sorted run that this rank then has ends. With one rank, it does nothing.
std::vector<std::int64_t> deal_out(const AlgorithmCall& call, int width,
                                   const CountUpTo& count_up_to);

}  // namespace kiln::mpi::detail
