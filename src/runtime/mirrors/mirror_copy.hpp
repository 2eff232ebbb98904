#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kiln/detail/intrinsics.hpp"
#include "kiln/detail/stream_handle.hpp"
#include "runtime/mirrors/block.hpp"

namespace kiln::runtime {

/// A mirror's object in its block, and the buffer that has the same bytes.
class MirrorCopy {
 public:
  /// Throws UnsupportedFeature if the program's allocations cannot be sent to the block.
  MirrorCopy(detail::StreamHandle stream, std::size_t capacity, const char* table);
  MirrorCopy(const MirrorCopy&) = delete;
  MirrorCopy& operator=(const MirrorCopy&) = delete;
  ~MirrorCopy();

  void build(std::size_t size, std::size_t alignment, const std::function<void(void*)>& construct,
             void (*destruct)(void*));
  void edit(const std::function<void()>& change);
  void download();
  static Task<> download_async(std::shared_ptr<MirrorCopy> self);

  void* object() const { return object_; }
  const detail::MirrorOrigin& origin() const { return origin_; }
  std::size_t buffer_bytes() const { return uploaded_.size(); }

 private:
  void fill(const std::function<void()>& work);
  void upload();
  detail::Region first_bytes(std::size_t count) const;
  std::uint64_t count_writes() const;
  void take_changes(std::span<const std::byte> downloaded, std::uint64_t writes);

  detail::StreamHandle stream_;
  MirrorBlock::Owner block_;
  std::span<const std::byte> constants_;
  void* object_ = nullptr;
  void (*destruct_)(void*) = nullptr;
  detail::MirrorOrigin origin_;
  /// The buffer, as the host last knew it. The block may also hold things that are not the
  /// object's, such as a static's memory, so a download changes only the bytes that kernels have.
  std::vector<std::byte> uploaded_;
  std::uint64_t upload_count_ = 0;
  std::uint64_t writes_seen_ = 0;
};

}  // namespace kiln::runtime
