#include "mpi/communicator.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {
namespace {

bool asked(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

template <class T>
void for_each_piece(std::span<T> all, auto use) {
  constexpr std::size_t most = piece_bytes / sizeof(T);
  for (std::size_t done = 0; done < all.size(); done += most) {
    use(all.data() + done, static_cast<int>(std::min(most, all.size() - done)));
  }
}

}  // namespace

Communicator::Communicator() {
  if (asked(MPI_Finalized)) {
    throw InvalidArgument(
        "MPI has ended, and cannot start again. To call kiln::mpi::run more than once, call "
        "MPI_Init before the first and MPI_Finalize after the last");
  }
  started_mpi_ = !asked(MPI_Initialized);
  int thread_level = 0;
  if (started_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_dup(MPI_COMM_WORLD, &native_);
  MPI_Comm_set_errhandler(native_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(native_, &rank_);
  MPI_Comm_size(native_, &size_);

  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(native_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank_on_node_);
  MPI_Comm_free(&node);
}

void Communicator::close() {
  MPI_Comm_free(&native_);
  if (started_mpi_) MPI_Finalize();
}

void Communicator::abort(std::string_view message) const {
  std::cout.flush();
  std::fputs(format("kiln: {}\n", message).c_str(), stderr);
  std::fflush(nullptr);
  MPI_Abort(native_, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

void Communicator::abort_with_exception() const {
  const auto fail = [&](std::string_view cause) {
    return format("rank {} of {} failed: {}", rank_, size_, cause);
  };
  try {
    throw;
  } catch (const std::exception& error) {
    abort(fail(error.what()));
  } catch (...) {
    abort(fail("it threw something that is not a std::exception"));
  }
}

void Communicator::barrier() const { MPI_Barrier(native_); }

void Communicator::broadcast(std::span<std::byte> bytes) const {
  for_each_piece(bytes,
                 [&](std::byte* piece, int size) { MPI_Bcast(piece, size, MPI_BYTE, 0, native_); });
}

std::vector<std::byte> Communicator::gather_all(std::span<const std::byte> bytes) const {
  std::vector<std::byte> all(bytes.size() * size_);
  const auto size = static_cast<int>(bytes.size());
  MPI_Allgather(bytes.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, native_);
  return all;
}

void Communicator::add_up(std::span<std::uint64_t> counts) const {
  for_each_piece(counts, [&](std::uint64_t* piece, int size) {
    MPI_Allreduce(MPI_IN_PLACE, piece, size, MPI_UINT64_T, MPI_SUM, native_);
  });
}

void Communicator::add_up_earlier(std::span<std::uint64_t> counts) const {
  for_each_piece(counts, [&](std::uint64_t* piece, int size) {
    MPI_Exscan(MPI_IN_PLACE, piece, size, MPI_UINT64_T, MPI_SUM, native_);
  });
  if (rank_ == 0) std::ranges::fill(counts, 0);  // MPI leaves those undefined.
}

std::vector<std::int64_t> Communicator::all_to_all(std::span<const std::int64_t> counts) const {
  std::vector<std::int64_t> given(counts.size());
  MPI_Alltoall(counts.data(), 1, MPI_INT64_T, given.data(), 1, MPI_INT64_T, native_);
  return given;
}

bool mpi_is_cuda_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT)  // Whatever its value: another build may be the one that runs.
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

}  // namespace kiln::mpi::detail
