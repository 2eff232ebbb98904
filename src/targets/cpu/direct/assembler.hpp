// What a processor must supply.
//
// Of the IR's operations, it computes these, and arithmetic.cpp builds the others from them:
//
// - On all integers: add, sub, the bitwise ones, shifts, eq, slt, select and signed_to_float.
// - On scalar ones: mul, umul_high of i64, sdiv, udiv, the counts, all comparisons, zext and sext.
// - On lanes of i32: mul, smin, smax, umin, umax, permute and mask_bits.
// - On lanes of i64: smul_wide and umul_wide of their low words, but no ashr or conversion.
// - On all floats: the four, sqrt, fma, fmin, fmax, the roundings, feq, flt, fle, select,
//   float_to_signed and the bitwise ones.
// - On scalar floats: fconvert, fne, and bitcast to and from integers.
//
// It also has `broadcast`. A shift of a vector with no second input is by `number`. `fmin` and
// `fmax` give their second input if either is a NaN. It widens by sext, zext, fconvert and
// signed_to_float, and narrows by low_word, fconvert and float_to_signed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "targets/cpu/direct/steps.hpp"

namespace kiln::cpu::direct {

/// Of one of a processor's two sets.
struct Registers {
  std::uint32_t usable;  ///< A bit for each that values may have.
  std::uint32_t hosts;   ///< The same for those that C++ expects a call to keep.
  /// An input that is in memory is first fetched to the one with its number, and such an output is
  /// made in the first. A step may use any of them that its inputs do not.
  std::array<Register, 3> spare;
};

struct Processor {
  Registers integers, vectors;
  bool has_masked_runs;  ///< As in VectorTarget.
  /// Then `permute` names a source for each byte, and `mask_bits` adds up its lanes.
  bool has_neon;
};

class Assembler {
 public:
  /// The code follows the data.
  Assembler(std::string data, std::int64_t labels) : image_(std::move(data)), labels_(labels) {}
  virtual ~Assembler() = default;

  /// The entry is a RowFunction, whose `scratch` is the frame. Its parameters go to the start of
  /// that. Returns where the routine starts.
  virtual std::size_t enter(std::int64_t label, bool is_entry) = 0;
  virtual void encode(const Step& step) = 0;
  virtual void leave(bool is_entry) = 0;

  std::string finish() {
    for (const auto& [place, label] : jumps_)
      patch(&image_[place], labels_[label] - static_cast<std::int64_t>(place));
    return std::move(image_);
  }

 protected:
  std::int64_t here() const { return std::ssize(image_); }
  void align(std::size_t bytes) { image_.resize((image_.size() + bytes - 1) & -bytes); }
  void bind(std::int64_t label) { labels_[label] = here(); }

  void put(std::uint64_t bits, int bytes) {
    for (; bytes > 0; --bytes, bits >>= 8) image_ += static_cast<char>(bits);
  }

  /// Has `patch` called for what is put next, once the label's distance from there is known.
  void refer_to(std::int64_t label) { jumps_.emplace_back(image_.size(), label); }
  virtual void patch(char* place, std::int64_t distance) const = 0;

 private:
  std::string image_;
  std::vector<std::int64_t> labels_;
  std::vector<std::pair<std::size_t, std::int64_t>> jumps_;
};

/// The first is x86-64-v3, and for vectors of 16 lanes, v4.
extern const Processor x86_64, arm64;

/// For so many steps in all.
std::unique_ptr<Assembler> assembler_for_x86_64(std::string data, std::int64_t labels,
                                                std::size_t steps);
std::unique_ptr<Assembler> assembler_for_arm64(std::string data, std::int64_t labels,
                                               std::size_t steps);

}  // namespace kiln::cpu::direct
