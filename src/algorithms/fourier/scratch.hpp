// A plan's scratch memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kiln/algorithms/detail/fourier/steps.hpp"
#include "kiln/algorithms/detail/job.hpp"

namespace kiln::detail::fourier {

/// Regions are taken as from a stack. Steps run in order, so a later one may have the memory of an
/// earlier one.
class Scratch {
 public:
  /// Gives back the regions that are taken while it lives.
  class Scope {
   public:
    explicit Scope(Scratch& scratch) : scratch_(scratch), in_use_(scratch.in_use_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratch_.in_use_ = in_use_; }

   private:
    Scratch& scratch_;
    std::size_t in_use_;
  };

  /// For complex numbers of that size.
  Scratch(Job& job, std::size_t element_size) : job_(job), element_size_(element_size) {}

  /// Memory that is never given back. In a rehearsal, where there is none, each piece still has a
  /// place of its own, so that the same steps are planned.
  Bytes lasting(std::int64_t elements) {
    const std::int64_t bytes = bytes_for(elements);
    ViewOrigin origin = ViewAccess::origin(job_.scratch<std::byte>(bytes));
    if (origin.handle == 0) origin.offset = taken_;
    taken_ += bytes;
    return ViewAccess::make<Bytes>(origin, bytes);
  }

  /// A region with no gaps, whose axes have the model's extents and its order in memory.
  Region like(Region model) {
    std::array order{0, 1, 2};
    std::ranges::sort(order, {}, [&](int axis) { return model.stride[axis]; });
    std::int64_t size = 1;
    for (const int axis : order) {
      model.stride[axis] = size;
      size *= model.extent.axes[axis];
    }
    if (in_use_ == stack_.size()) stack_.emplace_back();
    Bytes& memory = stack_[in_use_++];
    if (memory.size() < bytes_for(size)) memory = lasting(size);
    model.origin = ViewAccess::origin(memory);
    model.element_size = element_size_;
    return model;
  }

  Region line_of(const Bytes& table) const {
    return {
        ViewAccess::origin(table), shape_of(table.size() / bytes_for(1)), {1, 1, 1}, element_size_};
  }

 private:
  std::int64_t bytes_for(std::int64_t elements) const {
    return elements * static_cast<std::int64_t>(element_size_);
  }

  Job& job_;
  std::size_t element_size_;
  std::int64_t taken_ = 0;  ///< In bytes.
  std::vector<Bytes> stack_;
  std::size_t in_use_ = 0;
};

}  // namespace kiln::detail::fourier
