#include "runtime/mirrors/mirror_copy.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "kiln/error.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/mirrors/address_space.hpp"
#include "runtime/mirrors/allocations.hpp"
#include "runtime/streams/buffer_users.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t margin = detail::mirror_margin;

bool takes_allocations(MirrorBlock& block) {
  const MirrorBlock::Filling filling(&block);
  const std::runtime_error made_by_the_library("it allocates a copy of this");
  void* volatile own = ::operator new(1);
  const bool takes_own = block.contains(own);
  ::operator delete(own);
  return takes_own && block.contains(made_by_the_library.what());
}

bool may_point_into(std::span<const std::byte> target, std::span<const std::byte> words) {
  const auto start = reinterpret_cast<std::uintptr_t>(target.data());
  for (std::size_t at = 0; at + sizeof start <= words.size(); at += sizeof start) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &words[at], sizeof word);
    if (word - start < target.size()) return true;
  }
  return false;
}

/// A sanitizer's memcpy would object to the gaps between the constants.
void copy_unwatched(std::span<const std::byte> from, std::byte* to) {
  for (const volatile std::byte& each : from) *to++ = each;
}

}  // namespace

MirrorCopy::MirrorCopy(detail::StreamHandle stream, std::size_t capacity, const char* table)
    : stream_(std::move(stream)),
      block_(MirrorBlock::create(capacity)),
      constants_(constants_beside(table)) {
  if (takes_allocations(*block_)) return;
  throw UnsupportedFeature(
      "a Mirror needs operator new to lead to kiln's allocator, and here it does not. It is the "
      "program's own and does not call malloc, or a sanitizer's, or this is a library that was "
      "loaded with dlopen. Use buffers and indices here");
}

MirrorCopy::~MirrorCopy() {
  if (destruct_ != nullptr) destruct_(object_);
  free_in_mirror(object_);
  detail::StreamHandle::free(origin_.buffer.handle);
}

void MirrorCopy::fill(const std::function<void()>& work) {
  block_->take_overflow();
  try {
    const MirrorBlock::Filling filling(block_.get());
    work();
  } catch (const std::bad_alloc&) {
    if (!block_->take_overflow()) throw;
    throw OutOfMemory(
        format("the mirror is full at {} bytes. Give it a larger MirrorOptions::capacity",
               block_->bytes().size()));
  }
}

void MirrorCopy::build(std::size_t size, std::size_t alignment,
                       const std::function<void(void*)>& construct, void (*destruct)(void*)) {
  fill([&] {
    object_ = allocate_in_mirror(size, alignment);
    if (object_ == nullptr) throw std::bad_alloc();
    construct(object_);
  });
  destruct_ = destruct;
  upload();
}

void MirrorCopy::edit(const std::function<void()>& change) {
  if (const std::uint64_t writes = count_writes();
      writes != writes_seen_ || writes >= BufferUsers::recorded_write)
    download();
  try {
    fill(change);
  } catch (...) {
    upload();  // The two sides agree, however far it came.
    throw;
  }
  upload();
}

detail::Region MirrorCopy::first_bytes(std::size_t count) const {
  return {origin_.buffer, detail::shape_of(count), {1, 1, 1}, 1};
}

void MirrorCopy::upload() {
  const std::span<const std::byte> used = block_->bytes().first(block_->used_bytes());
  detail::MirrorOrigin next = origin_;
  next.object = reinterpret_cast<std::uintptr_t>(object_);
  if (used.size() > next.block.size) {
    // One that has grown will grow again, and its views last until it does.
    const std::size_t room = used.size() + (upload_count_ == 0 ? 0 : used.size() / 2);
    next.block = {reinterpret_cast<std::uintptr_t>(used.data()),
                  std::min(round_up(room, margin), block_->bytes().size()), margin};
  }
  if (next.constants.size != 0 || may_point_into(constants_, used)) {
    const auto start = reinterpret_cast<std::uintptr_t>(constants_.data());
    next.constants = {start, constants_.size(), next.block.size + 2 * margin + start % margin};
  }
  const detail::MirrorWindow& last = next.constants.size != 0 ? next.constants : next.block;
  std::vector<std::byte> bytes(round_up<std::size_t>(last.position + last.size, margin) + margin);
  std::ranges::copy(used, &bytes[margin]);
  if (next.constants.size != 0) copy_unwatched(constants_, &bytes[next.constants.position]);

  if (bytes.size() != uploaded_.size()) {
    next.buffer.handle = stream_.allocate(detail::shape_of(bytes.size()), 1, /*zeroed=*/false);
    detail::StreamHandle::free(origin_.buffer.handle);
    writes_seen_ = 0;
  }
  origin_ = next;
  uploaded_ = std::move(bytes);
  ++upload_count_;
  stream_.write(first_bytes(uploaded_.size()), uploaded_.data(), uploaded_.size());
}

std::uint64_t MirrorCopy::count_writes() const {
  return find_buffer(origin_.buffer.handle)->users->mirror_writes;
}

void MirrorCopy::take_changes(std::span<const std::byte> downloaded, std::uint64_t writes) {
  writes_seen_ = writes;
  for (std::size_t line = margin; line < downloaded.size(); line += margin) {
    if (std::memcmp(&downloaded[line], &uploaded_[line], margin) == 0) continue;
    for (std::size_t at = line; at < line + margin; ++at) {
      if (downloaded[at] != uploaded_[at])
        block_->bytes()[at - margin] = uploaded_[at] = downloaded[at];
    }
  }
}

void MirrorCopy::download() {
  const std::uint64_t writes = count_writes();
  std::vector<std::byte> bytes(margin + origin_.block.size);
  stream_.read(bytes.data(), bytes.size(), first_bytes(bytes.size()));
  take_changes(bytes, writes);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> MirrorCopy::download_async(std::shared_ptr<MirrorCopy> self) {
  const std::uint64_t writes = self->count_writes();
  const std::uint64_t uploads = self->upload_count_;
  const auto bytes = std::make_shared<std::vector<std::byte>>(margin + self->origin_.block.size);
  co_await self->stream_.read_owned_async(bytes->data(), bytes->size(),
                                          self->first_bytes(bytes->size()), bytes);
  // An edit or a later download has had all these changes already.
  if (uploads == self->upload_count_ && writes >= self->writes_seen_)
    self->take_changes(*bytes, writes);
}

}  // namespace kiln::runtime
