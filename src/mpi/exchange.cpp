#include "mpi/exchange.hpp"

#include <algorithm>
#include <utility>

namespace kiln::mpi::detail {

Exchange::Exchange(Rank& rank, std::vector<Message> messages)
    : rank_(rank), messages_(std::move(messages)) {
  start_step();
}

void Exchange::finish() {
  for (; !pieces_.empty(); start_step()) finish_step();
}

void Exchange::start_step() {
  pieces_.clear();
  requests_.clear();
  for (const Message& message : messages_) {
    const std::int64_t size = std::min(message.size() - done_, piece_bytes);
    if (size <= 0) continue;
    Piece& piece = pieces_.emplace_back(Piece{message.kind, message.peer, static_cast<int>(size)});
    if (message.kind == Message::unchanged) {
      piece.size = 0;
    } else if (!message.on_host.empty()) {
      piece.data = message.on_host.data() + done_;
    } else {
      const View<std::byte> bytes = message.on_device.subview(done_, size);
      piece.data = rank_.address_of(bytes);
      if (piece.data == nullptr) piece.staged = bytes;
    }
  }
  if (pieces_.empty()) return;
  stage();
  ready_ = rank_.gpu().record_event();
  // A launch on the host's cores blocks, so messages must be on their way before it.
  if (ready_.is_complete()) post();
}

void Exchange::stage() {
  std::int64_t bytes = 0;
  for (const Piece& piece : pieces_) bytes += piece.staged.size();
  std::byte* next = rank_.staging(bytes).data();
  for (Piece& piece : pieces_) {
    if (piece.staged.empty()) continue;
    piece.data = std::exchange(next, next + piece.size);
    if (piece.kind == Message::send) rank_.gpu().copy_async(piece.staged, piece.bytes());
  }
}

void Exchange::post() {
  ready_.wait();  // It also throws a kernel's fault, so that no wrong value is sent.
  MPI_Comm native = rank_.communicator().native();
  for (const Piece& piece : pieces_) {
    MPI_Request* request = &requests_.emplace_back();
    if (piece.kind == Message::receive) {
      MPI_Irecv(piece.data, piece.size, MPI_BYTE, piece.peer, data_tag, native, request);
    } else {
      MPI_Isend(piece.data, piece.size, MPI_BYTE, piece.peer, data_tag, native, request);
    }
  }
}

void Exchange::finish_step() {
  if (requests_.empty()) post();
  std::vector<MPI_Status> statuses(requests_.size());
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), statuses.data());
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    const Piece& piece = pieces_[index];
    if (piece.kind != Message::receive || piece.staged.empty()) continue;
    int received = 0;
    MPI_Get_count(&statuses[index], MPI_BYTE, &received);
    if (received != 0) rank_.gpu().copy_async(piece.bytes(), piece.staged);
  }
  done_ += piece_bytes;
}

}  // namespace kiln::mpi::detail
