// Finds ranks that are not making the same call, which would otherwise wait for each other for
// ever.
//
// Before it waits for anything else, each rank tells the two beside it which call it is making. All
// the ranks reach the first call in which any differ, since the earlier ones match. There, some two
// that are side by side differ. So this costs the same with any number of ranks.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "mpi/communicator.hpp"

namespace kiln::mpi::detail {

class RollCall {
 public:
  /// Starts it. `description` follows "rank 1". `particulars` must match too, and are not shown.
  RollCall(const Communicator& communicator, std::string_view description,
           std::string_view particulars = {});
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;

  /// Waits for the answers, and ends every rank if one differs.
  void finish();

 private:
  struct Answer {
    std::uint64_t digest = 0;
    std::array<char, 248> description{};  ///< Cut short if need be.
  };

  void compare(int lower_rank, const Answer& lower, const Answer& upper) const;

  const Communicator& communicator_;
  Answer own_, before_, after_;
  std::array<MPI_Request, 4> requests_{};
};

}  // namespace kiln::mpi::detail
