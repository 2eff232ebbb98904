#include "mpi/roll_call.hpp"

#include <functional>
#include <string>

#include "support/format.hpp"

namespace kiln::mpi::detail {

RollCall::RollCall(const Communicator& communicator, std::string_view description,
                   std::string_view particulars)
    : communicator_(communicator) {
  own_.digest = std::hash<std::string>()(std::string(description).append(particulars));
  description.copy(own_.description.data(), own_.description.size() - 1);
  before_ = after_ = own_;  // For the ranks at the ends.

  MPI_Request* request = requests_.data();
  const auto ask = [&](int rank, Answer& answer) {
    const int peer = rank >= 0 && rank < communicator.size() ? rank : MPI_PROC_NULL;
    MPI_Comm native = communicator.native();
    MPI_Irecv(&answer, sizeof answer, MPI_BYTE, peer, roll_call_tag, native, request++);
    MPI_Isend(&own_, sizeof own_, MPI_BYTE, peer, roll_call_tag, native, request++);
  };
  ask(communicator.rank() - 1, before_);
  ask(communicator.rank() + 1, after_);
}

void RollCall::finish() {
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  compare(communicator_.rank() - 1, before_, own_);
  compare(communicator_.rank(), own_, after_);
}

void RollCall::compare(int lower_rank, const Answer& lower, const Answer& upper) const {
  if (lower.digest == upper.digest) return;
  const char* const difference = lower.description == upper.description
                                     ? "did so with other types or arguments"
                                     : upper.description.data();
  communicator_.abort(format("rank {} {}, but rank {} {}. Every rank must make the same calls",
                             lower_rank, lower.description.data(), lower_rank + 1, difference));
}

}  // namespace kiln::mpi::detail
