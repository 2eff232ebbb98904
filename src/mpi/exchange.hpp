// Moves bytes between the ranks, in order with the work on their devices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mpi/rank.hpp"

namespace kiln::mpi::detail {

/// One end of a message. Messages between two ranks are paired in the order that each lists them.
struct Message {
  enum Kind : std::uint8_t {
    receive,
    send,
    unchanged,  ///< A send of nothing, which leaves the receiver's bytes as they are.
  };

  Kind kind;
  int peer;
  View<std::byte> on_device{};
  std::span<std::byte> on_host{};  ///< In place of the view.

  std::int64_t size() const { return on_device.size() + std::ssize(on_host); }
};

/// Sends and receives a list of messages. It goes in steps, each of which moves one piece of every
/// message.
class Exchange {
 public:
  /// Starts, and waits for nothing. Until `finish`, work may be queued that neither writes what is
  /// sent nor uses what is received.
  Exchange(Rank& rank, std::vector<Message> messages);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  /// Waits for the other ranks. Work that is queued afterwards sees what was received.
  void finish();

 private:
  struct Piece {
    Message::Kind kind;
    int peer;
    int size;
    std::byte* data = nullptr;  ///< For MPI.
    View<std::byte> staged{};   ///< What `data` is a copy of, if anything.

    std::span<std::byte> bytes() const { return {data, static_cast<std::size_t>(size)}; }
  };

  void start_step();
  void stage();
  void post();
  void finish_step();

  Rank& rank_;
  std::vector<Message> messages_;
  std::int64_t done_ = 0;  ///< Of each message's bytes.
  std::vector<Piece> pieces_;
  Event ready_;  ///< After the work that makes what is sent, or uses what is to be overwritten.
  std::vector<MPI_Request> requests_;  ///< One for each piece, once they are posted.
};

}  // namespace kiln::mpi::detail
