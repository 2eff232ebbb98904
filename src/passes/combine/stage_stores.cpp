#include "passes/combine/stage_stores.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "passes/coarsen/affine_accesses.hpp"
#include "passes/combine/deferral.hpp"
#include "passes/enclosing_rewriter.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::uint32_t word = 4;
constexpr std::uint32_t most_words = 32;  // A mask has a bit for each.

/// In bytes. Narrower elements fill most of a sector with each piece.
constexpr std::int64_t least_stride = 17;
constexpr std::size_t most_accesses = 1024;

/// In instructions. A kernel with more for each piece computes while the cache takes its stores.
constexpr std::size_t work_that_hides_piece = 256;

struct Piece {
  const PlacedAccess* store;
  std::int64_t offset;
};

/// The stores to one array of elements. A thread's slot has `words` of its element, and then a mask
/// of those that it has stored.
struct Stage {
  AffineAddress first_word;
  std::vector<Piece> pieces{};
  std::uint32_t words = 0;
  VariableId slots{};
  VariableId mask{};  ///< A local, until the thread's end.

  /// An odd number of words, so that a warp's slots start in different banks.
  std::uint32_t slot_bytes() const { return ((words + 1) | 1) * word; }

  std::uint32_t position_of(const Piece& piece) const {
    return static_cast<std::uint32_t>(piece.offset - static_cast<std::int64_t>(first_word.offset));
  }
  std::uint32_t bits_of(const Piece& piece) const {
    return static_cast<std::uint32_t>(low_bits(piece.store->location.size / word)
                                      << position_of(piece) / word);
  }
};

class Planner {
 public:
  explicit Planner(const Module& module)
      : module_(module),
        roots_(module),
        all_(buffer_accesses(module, roots_)),
        affine_(module, module.functions[module.entry]) {}

  std::vector<Stage> run() {
    if (all_.size() > most_accesses) return {};
    std::vector<Stage> stages;
    for (const PlacedAccess& access : all_) add_if_piece(access, stages);
    for (Stage& stage : stages) measure(stage);
    std::erase_if(stages, [&](const Stage& stage) { return !gains(stage) || !can_wait(stage); });
    return stages;
  }

 private:
  void add_if_piece(const PlacedAccess& access, std::vector<Stage>& stages) const {
    const Instruction& store = *access.instruction;
    if (!access.is_in_entry || access.is_in_loop || store.op != Op::store ||
        store.attributes.width != 0 || store.attributes.alignment < word) {
      return;
    }
    const std::optional<AffineAddress> address = affine_.of_access(store);
    if (!address || static_cast<std::int64_t>(address->stride) < least_stride ||
        address->stride % word != 0 || !can_recompute(*address)) {
      return;
    }
    auto stage = std::ranges::find_if(stages, [&](const Stage& each) {
      const AffineAddress& other = each.first_word;
      return other.base == address->base && other.stride == address->stride &&
             other.terms == address->terms;
    });
    if (stage == stages.end()) stage = stages.insert(stage, {*address});
    stage->pieces.push_back({&access, static_cast<std::int64_t>(address->offset)});
  }

  bool can_recompute(const AffineAddress& address) const {
    const auto is_at_hand = [&](Value value) {
      return is_recomputable(module_, affine_.entry, value);
    };
    return is_at_hand(address.base) &&
           std::ranges::all_of(address.terms, is_at_hand, &AffineAddress::Term::value);
  }

  /// Leaves it with no words if its pieces lie too far apart.
  static void measure(Stage& stage) {
    const auto first =
        static_cast<std::uint64_t>(std::ranges::min(stage.pieces, {}, &Piece::offset).offset);
    const std::uint64_t limit = std::min<std::uint64_t>(stage.first_word.stride, most_words * word);
    stage.first_word.offset = first;
    std::uint64_t bytes = 0;
    for (const auto [store, offset] : stage.pieces) {
      const std::uint64_t start = static_cast<std::uint64_t>(offset) - first;
      if (start > limit) return;
      bytes = std::max(bytes, start + store->location.size);
    }
    if (bytes <= limit) stage.words = static_cast<std::uint32_t>(bytes / word);
  }

  bool gains(const Stage& stage) const {
    if (stage.words == 0) return false;
    std::uint32_t stored = 0;
    std::size_t pieces = 0;
    for (const Piece& piece : stage.pieces) {
      pieces += (stage.bits_of(piece) & stored) == 0 ? 1 : 0;
      stored |= stage.bits_of(piece);
    }
    const Function& entry = affine_.entry;
    return pieces > 1 && entry.size(entry.body) <= pieces * work_that_hides_piece &&
           2 * std::popcount(stored) >= static_cast<int>(stage.words);
  }

  /// Whether the thread does nothing else with those bytes after it has stored them.
  bool can_wait(const Stage& stage) const {
    return std::ranges::none_of(all_, [&](const PlacedAccess& other) {
      if (std::ranges::count(stage.pieces, &other, &Piece::store) != 0) return false;
      return std::ranges::any_of(stage.pieces, [&](const Piece& piece) {
        return piece.store < &other && piece.store->may_meet(other);
      });
    });
  }

  const Module& module_;
  PointerRoots roots_;
  std::vector<PlacedAccess> all_;
  AffineAccesses affine_;
};

class Stager final : public EnclosingRewriter {
 public:
  Stager(const Function& entry, Builder& builder, const std::vector<Stage>& stages,
         const GroupShape& group)
      : EnclosingRewriter(entry, builder),
        stages_(stages),
        width_(group[0]),
        x_(build.position(Op::thread_index, 0)),
        row_(linear_index(build, group,
                          {build.i32(0), build.position(Op::thread_index, 1),
                           build.position(Op::thread_index, 2)})) {}

  void emit_entry() {
    for (const Stage& stage : stages_) build.store(build.address(stage.mask), build.i32(0));
    enclose(source.body);
    for (const Stage& stage : stages_) {
      build.store(mask_in(stage, slot(stage, x_)),
                  build.load(Type::i32, build.address(stage.mask)));
    }
    build.append({Op::barrier});
    for (const Stage& stage : stages_) copy_row(stage);
  }

 private:
  void rewrite(const Instruction& instruction) override {
    for (const Stage& stage : stages_) {
      for (const Piece& piece : stage.pieces) {
        if (piece.store->instruction == &instruction) return store_to_slot(stage, piece);
      }
    }
    EnclosingRewriter::rewrite(instruction);
  }

  void store_to_slot(const Stage& stage, const Piece& piece) {
    Value place = build.offset(slot(stage, x_), stage.position_of(piece));
    const Values& operands = piece.store->instruction->operands;
    for (const Value value : Values(operands.begin() + 1, operands.end())) {
      build.store(place, map(value), {.alignment = word});
      place = build.offset(place, byte_size(source.type(value)));
    }
    const Value mask = build.address(stage.mask);
    build.store(
        mask, build.op(Op::bit_or, {build.load(Type::i32, mask), build.i32(stage.bits_of(piece))}));
  }

  /// The threads of one row of the group go through the words of its slots together.
  void copy_row(const Stage& stage) {
    const AffineAddress& address = stage.first_word;
    Value start = build.offset(recompute(source, address.base, build),
                               static_cast<std::int64_t>(address.offset));
    for (const auto [value, factor] : address.terms) {
      start = moved(build, start, recompute(source, value, build), factor);
    }
    for (std::int64_t turn = 0; turn < stage.words; ++turn) {
      const Value index = build.op(Op::add, {x_, build.i32(turn * width_)});
      const Value owner = build.op(Op::udiv, {index, build.i32(stage.words)});
      const Value field = build.op(Op::urem, {index, build.i32(stage.words)});
      const Value from = slot(stage, owner);
      const Value mask = build.load(Type::i32, mask_in(stage, from));
      const Value bit = build.op(Op::bit_and, {build.op(Op::lshr, {mask, field}), build.i32(1)});
      const Value value = build.load(Type::i32, moved(build, from, field, word));
      const Value to = moved(build, moved(build, start, owner, address.stride), field, word);
      build.if_then(build.op(Op::ne, {bit, build.i32(0)}), [&] { build.store(to, value); });
    }
  }

  Value slot(const Stage& stage, Value x) {
    return item_address(build, stage.slots, build.op(Op::add, {row_, x}), stage.slot_bytes());
  }
  Value mask_in(const Stage& stage, Value its_slot) {
    return build.offset(its_slot, std::int64_t{stage.words} * word);
  }

  const std::vector<Stage>& stages_;
  std::uint32_t width_;
  Value x_;
  Value row_;  ///< The place in the group of the row's first thread.
};

bool has_two_stores(const Function& function) {
  int count = 0;
  return function.contains(
      [&](const Instruction& each) { return each.op == Op::store && ++count > 1; });
}

}  // namespace

bool stage_stores(Module& module, const GroupShape& group, std::uint32_t shared_bytes) {
  constexpr std::uint32_t shortest_row = 4;
  constexpr std::uint32_t granule = 16;
  if (group[0] < shortest_row || !has_two_stores(module.functions[module.entry]) ||
      !threads_are_independent(module)) {
    return false;
  }
  Planner planner(module);
  std::vector<Stage> stages;
  for (Stage& stage : planner.run()) {
    const std::uint32_t bytes = round_up(threads_in(group) * stage.slot_bytes(), granule);
    if (bytes > shared_bytes) continue;
    shared_bytes -= bytes;
    stage.slots =
        module.variables.add({format("slots{}", stages.size()), Space::shared, bytes, word});
    stage.mask =
        module.variables.add({format("stored{}", stages.size()), Space::local, word, word});
    stages.push_back(std::move(stage));
  }
  if (stages.empty()) return false;
  rewrite_entry<Stager>(module, stages, group);
  module.group_size = group;
  return true;
}

}  // namespace kiln::passes
