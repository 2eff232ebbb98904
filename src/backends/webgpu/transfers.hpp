// Copies at any offset, size and pitch. WebGPU's own move only whole words, in one run, between two
// buffers that were made for it, so a shader does the rest. The session is locked for all of these.
#pragma once

#include "backends/webgpu/session.hpp"

namespace kiln::webgpu {

struct Place {
  Place(const GpuBuffer& its_buffer, std::uint64_t its_offset)
      : buffer(its_buffer), offset(its_offset) {}
  explicit Place(const runtime::BlockPlace& place)
      : Place(static_cast<const GpuBuffer&>(*place.block), place.offset) {}

  Place operator+(std::uint64_t bytes) const { return {buffer, offset + bytes}; }

  const GpuBuffer& buffer;
  std::uint64_t offset;
};

void copy_runs(Session& session, const Place& to, const Place& from, const runtime::Runs& runs);
void write_runs(Session& session, const Place& to, const std::byte* from,
                const runtime::Runs& runs);
void zero_bytes(Session& session, const Place& start, std::size_t bytes);

/// Runs on their way to the host.
class Download {
 public:
  Download(Session& session, std::byte* to, const Place& from, const runtime::Runs& runs);

  /// A fence after it has been passed.
  void deliver(Gpu& gpu) const;

 private:
  std::byte* to_;
  runtime::Runs runs_;
  Object copy_;
  std::size_t start_ = 0;  ///< In the copy, where the runs lie end to end.
};

}  // namespace kiln::webgpu
