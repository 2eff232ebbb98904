#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/module.hpp"
#include "targets/common/kernel.hpp"
#include "targets/shader/memory_layout.hpp"

namespace kiln::webgl {

/// The words of a buffer that a launch may store to. Thread (x, y, z) has those from `first` plus
/// each coordinate times its stride, and no other thread's lie among them.
struct Footprint {
  std::uint32_t buffer;
  std::int64_t first;
  std::int64_t end;
  std::array<std::uint32_t, 3> strides;
};

/// A kernel's stores, where each one's index is affine in the thread's own.
class OwnStores {
 public:
  /// Nothing if some store is otherwise, or a thread may load what it has stored. The module has
  /// `memory_as_words`.
  static std::optional<OwnStores> find(const ir::Module& module,
                                       const shader::MemoryLayout& layout);

  /// Nothing if with these arguments threads' words are mixed up, or gathering them would be slow.
  std::optional<std::vector<Footprint>> footprints(std::span<const std::uint32_t> arguments,
                                                   const targets::Extent& extent) const;

  void archive(auto& pass) { pass(terms_, stores_, most_words_); }

 private:
  class Finder;

  /// A step in computing the indices. A load's one operand is a word of the arguments.
  struct Term {
    ir::Op op;
    ir::Type type;
    std::vector<std::uint32_t> operands{};
    std::optional<std::uint64_t> bits{};  ///< Of a constant.
    std::uint32_t axis = 0;
  };

  struct Store {
    std::uint32_t buffer;
    std::uint32_t index;  ///< Its term.
  };

  std::vector<std::uint32_t> indices(std::span<const std::uint32_t> arguments,
                                     const std::array<std::uint32_t, 3>& thread) const;

  std::vector<Term> terms_;
  std::vector<Store> stores_;
  std::int64_t most_words_ = 1;  ///< Of a thread, for gathering to be worth it.
};

}  // namespace kiln::webgl
