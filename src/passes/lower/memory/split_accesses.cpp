#include "passes/lower/memory/split_accesses.hpp"

#include <algorithm>
#include <bit>

#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Some of the bytes of an access.
struct Piece {
  std::uint32_t offset;
  std::uint32_t size;

  Piece low_half() const { return {offset, size / 2}; }
  Piece high_half() const { return {offset + size / 2, size / 2}; }
  Type integer() const { return size == 8 ? Type::i64 : Type::i32; }
};

class SplitAccesses final : public Rewriter {
 public:
  SplitAccesses(const Function& function, Builder& builder, std::uint32_t widest)
      : Rewriter(function, builder), widest_(widest) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::load && instruction.op != Op::store) return void(copy(instruction));
    const std::uint32_t total = source.accessed_bytes(instruction);
    const std::uint32_t item = std::min(total, byte_size(source.accessed_type(instruction)));
    for (std::uint32_t at = 0; at < total;) {
      const std::uint32_t size =
          std::min({std::bit_floor(total - at), alignment_at(instruction, at), widest_});
      if (size >= item) {
        move_items(instruction, {at, size}, item);
      } else {
        move_in_halves(instruction, {at, item}, at / item);
      }
      at += std::max(size, item);
    }
  }

  void move_items(const Instruction& access, Piece piece, std::uint32_t item) {
    const std::uint32_t first = piece.offset / item;
    const std::uint32_t count = piece.size / item;
    Instruction part = access_to(access, piece);
    if (access.op == Op::store) {
      for (std::uint32_t index = 0; index < count; ++index) {
        part.operands.push_back(map(access.operands[1 + first + index]));
      }
      build.append(std::move(part));
      return;
    }
    const Values& loaded =
        build.append(std::move(part), Types(count, source.accessed_type(access))).results;
    for (std::uint32_t index = 0; index < count; ++index) {
      bind(access.results[first + index], loaded[index]);
    }
  }

  void move_in_halves(const Instruction& access, Piece piece, std::uint32_t index) {
    if (access.op == Op::store) {
      store_bits(access, piece, as(piece.integer(), map(access.operands[1 + index])));
    } else {
      bind(access.results[index], as(source.accessed_type(access), load_bits(access, piece)));
    }
  }

  Value load_bits(const Instruction& access, Piece piece) {
    if (alignment_at(access, piece.offset) >= piece.size) {
      return build.append(access_to(access, piece), {piece.integer()}).result();
    }
    const auto load_half = [&](Piece half) {
      const Value bits = load_bits(access, half);
      return piece.size == 8 ? build.op(Op::zext, {bits}) : bits;
    };
    const Value low = load_half(piece.low_half());
    const Value high = load_half(piece.high_half());
    return build.op(Op::bit_or, {low, build.op(Op::shl, {high, half_width(piece)})});
  }

  void store_bits(const Instruction& access, Piece piece, Value bits) {
    if (alignment_at(access, piece.offset) >= piece.size) {
      Instruction part = access_to(access, piece);
      part.operands.push_back(bits);
      build.append(std::move(part));
      return;
    }
    const auto store_half = [&](Piece half, Value value) {
      store_bits(access, half, piece.size == 8 ? build.op(Op::low_word, {value}) : value);
    };
    store_half(piece.low_half(), bits);
    store_half(piece.high_half(), build.op(Op::lshr, {bits, half_width(piece)}));
  }

  /// The same kind of access, to one piece, and as yet without values.
  Instruction access_to(const Instruction& access, Piece piece) {
    Attributes attributes = access.attributes;
    attributes.alignment = alignment_at(access, piece.offset);
    attributes.width = piece.size < 4 ? static_cast<std::uint8_t>(piece.size) : 0;
    return {access.op, {build.offset(map(access.operands[0]), piece.offset)}, 0, attributes};
  }

  static std::uint32_t alignment_at(const Instruction& access, std::uint32_t offset) {
    return alignment_after(access.attributes.alignment, offset);
  }

  Value half_width(Piece piece) { return build.i32(std::int64_t{4} * piece.size); }

  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  std::uint32_t widest_;
};

}  // namespace

bool split_accesses(Module& module, std::uint32_t widest) {
  const auto must_split = [&](const Function& function, const Instruction& access) {
    if (access.op != Op::load && access.op != Op::store) return false;
    const std::uint32_t bytes = function.accessed_bytes(access);
    return !std::has_single_bit(bytes) || bytes > std::min(widest, access.attributes.alignment);
  };
  return rewrite_functions_with<SplitAccesses>(module, must_split, widest);
}

}  // namespace kiln::passes
