#include "passes/lower/memory/words.hpp"

#include <algorithm>

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/variable_uses.hpp"
#include "passes/lower/memory/elements.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t word_bytes = 4;

/// How far into an index expression a factor of four is looked for.
constexpr int search_depth = 8;

/// Where a pointer points. Both forms are emitted, and most accesses use just the second.
struct Place {
  Value variable;  ///< Its `address`.
  Value bytes;
  Value words;  ///< None if it may lie inside a word.
};

/// Up to four of the bytes that an access moves.
struct Piece {
  Place place;
  std::uint32_t size;
  std::uint32_t alignment;
  Attributes attributes;
  Value first_byte;  ///< Of the access. All its pieces lie alike in their words.
  bool is_last;

  bool is_word() const { return size == word_bytes && alignment >= word_bytes; }
  bool may_straddle() const { return alignment < size; }
};

class ToWords final : public Rewriter {
 public:
  ToWords(const Function& function, Builder& builder, const Module& module,
          const Table<Variable, std::uint32_t>& element_bytes)
      : Rewriter(function, builder),
        element_bytes_(element_bytes),
        wraps_(module.pointer_bytes == word_bytes),
        known_(find_known_bits(module, function)),
        places_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    switch (instruction.op) {
      case Op::address:
        places_[instruction.result()] = {copy(instruction).result(), build.i32(0), build.i32(0)};
        return;
      case Op::offset: return rewrite_offset(instruction);
      case Op::load: return rewrite_load(instruction);
      case Op::store: return rewrite_store(instruction);
      case Op::atomic:
      case Op::compare_exchange: return rewrite_atomic(instruction);
      default: copy(instruction);
    }
  }

  void rewrite_offset(const Instruction& offset) {
    const Place& base = places_[offset.operands[0]];
    const Value words = base.words ? quarter(offset.operands[1], search_depth) : Value{};
    places_[offset.result()] = {base.variable, add(base.bytes, low_word(offset.operands[1])),
                                words ? add(base.words, words) : words};
  }

  /// The low bits of a quarter of a signed number, found without shifting it left and right again,
  /// so that `view[i]` is indexed by a sum with `i` in it. None if it may not be whole, or would
  /// take the upper half of an i64.
  Value quarter(Value bytes, int depth) {
    if (known_[bytes].alignment() < word_bytes) return {};
    if (const auto constant = source.constant(bytes)) return build.i32(constant->as_signed() >> 2);
    const bool is_narrow = source.type(bytes) == Type::i32;
    const Instruction* step = depth > 0 ? source.definition(bytes) : nullptr;
    if (step != nullptr && (!is_narrow || wraps_ || step->attributes.no_signed_wrap)) {
      if (const Value words = quarter_of_result(*step, depth - 1)) return words;
    }
    return is_narrow ? build.op(Op::ashr, {map(bytes), build.i32(2)}) : Value{};
  }

  Value quarter_of_result(const Instruction& step, int depth) {
    const Values& in = step.operands;
    const auto right = in.size() == 2 ? source.constant(in[1]) : std::nullopt;
    switch (step.op) {
      case Op::sext: return quarter(in[0], depth);
      case Op::zext: return build.op(Op::lshr, {map(in[0]), build.i32(2)});
      case Op::shl:
        if (!right || right->bits < 2 || right->bits >= 32) return {};
        return build.op(Op::shl, {low_word(in[0]), build.i32(right->as_signed() - 2)});
      case Op::mul:
        if (const Value factor = quarter(in[1], depth)) {
          return build.op(Op::mul, {low_word(in[0]), factor});
        }
        return {};
      case Op::add:
      case Op::sub: {
        const Value first = quarter(in[0], depth);
        const Value second = first ? quarter(in[1], depth) : first;
        return second ? build.op(step.op, {first, second}) : second;
      }
      default: return {};
    }
  }

  void rewrite_load(const Instruction& load) {
    const std::uint32_t step = bytes_at_once(load);
    Values words;
    for (std::uint32_t position = 0; position < source.accessed_bytes(load); position += step) {
      const Piece piece = piece_at(load, position);
      const Values loaded =
          step > word_bytes ? access_vector(Op::load, piece, {}, step) : Values{load_piece(piece)};
      std::ranges::copy(loaded, std::back_inserter(words));
    }
    auto next = words.begin();
    for (const Value result : load.results) {
      Value bits = *next++;
      if (bit_width(source.type(result)) == 64) {
        const Value high = build.op(Op::zext, {*next++});
        bits = build.op(Op::bit_or,
                        {build.op(Op::zext, {bits}), build.op(Op::shl, {high, build.i32(32)})});
      }
      bind(result, as(source.type(result), bits));
    }
  }

  void rewrite_store(const Instruction& store) {
    Values words;
    for (std::size_t index = 1; index < store.operands.size(); ++index) {
      const Value bits = as_integer(map(store.operands[index]));
      words.push_back(narrowed(bits));
      if (build.type(bits) == Type::i32) continue;
      words.push_back(narrowed(build.op(Op::lshr, {bits, build.i32(32)})));
    }
    const std::uint32_t step = bytes_at_once(store);
    for (std::uint32_t position = 0; position < source.accessed_bytes(store); position += step) {
      const Piece piece = piece_at(store, position);
      const auto first = words.begin() + position / word_bytes;
      if (step == word_bytes) {
        store_piece(piece, *first);
      } else {
        access_vector(Op::store, piece, Values(first, first + step / word_bytes), step);
      }
    }
  }

  std::uint32_t bytes_at_once(const Instruction& access) const {
    const std::uint32_t element = element_bytes_[accessed_variable(source, access)];
    return std::max(std::min(element, aligned_bytes(source, access)), word_bytes);
  }

  Values access_vector(Op op, Piece first, const Values& stored, std::uint32_t bytes) {
    first.attributes.alignment = bytes;
    Instruction access{op, {word_at(first.place)}, 0, first.attributes};
    std::ranges::copy(stored, std::back_inserter(access.operands));
    Types results;
    if (op == Op::load) std::fill_n(std::back_inserter(results), bytes / word_bytes, Type::i32);
    return build.append(std::move(access), results).results;
  }

  void rewrite_atomic(const Instruction& atomic) {
    const Type type = source.type(atomic.result());
    ensure(bit_width(type) == 32, "atomics have 32 bits");
    const Place& place = places_[atomic.operands[0]];
    Instruction changed{atomic.op, {word_at(place)}, atomic.immediate, atomic.attributes};
    for (std::size_t index = 1; index < atomic.operands.size(); ++index) {
      changed.operands.push_back(as_integer(map(atomic.operands[index])));
    }
    bind(atomic.result(), as(type, build.append(std::move(changed), {Type::i32}).result()));
  }

  Piece piece_at(const Instruction& access, std::uint32_t position) {
    const Place& start = places_[access.operands[0]];
    const std::uint32_t stated = access.attributes.alignment;
    Piece piece{start,
                std::min(source.accessed_bytes(access), word_bytes),
                start.words ? word_bytes : stated,
                access.attributes,
                start.bytes,
                position + word_bytes >= source.accessed_bytes(access)};
    piece.attributes.alignment = word_bytes;
    piece.attributes.width = 0;
    piece.place.bytes = add(start.bytes, build.i32(position));
    const Value first = start.words ? start.words : build.op(Op::lshr, {start.bytes, build.i32(2)});
    piece.place.words = add(first, build.i32(position / word_bytes));
    return piece;
  }

  Value load_piece(const Piece& piece) {
    Value bits = build.load(Type::i32, word_at(piece.place), piece.attributes);
    if (piece.is_word()) return bits;
    const Value shift = bits_before(piece);
    bits = build.op(Op::lshr, {bits, shift});
    if (piece.may_straddle()) {
      const Value rest = build.load(Type::i32, last_word(piece), piece.attributes);
      bits = build.op(Op::bit_or, {bits, shifted_by_rest(Op::shl, rest, shift)});
    }
    return build.op(Op::bit_and, {bits, mask_of(piece)});
  }

  void store_piece(const Piece& piece, Value bits) {
    if (piece.is_word()) return build.store(word_at(piece.place), bits, piece.attributes);
    const Value shift = bits_before(piece);
    const Value mask = mask_of(piece);
    bits = build.op(Op::bit_and, {bits, mask});
    store_under_mask(word_at(piece.place), build.op(Op::shl, {mask, shift}),
                     build.op(Op::shl, {bits, shift}), piece.attributes);
    if (!piece.may_straddle()) return;
    store_under_mask(last_word(piece), shifted_by_rest(Op::lshr, mask, shift),
                     shifted_by_rest(Op::lshr, bits, shift), piece.attributes);
  }

  /// No bit is cleared that will be set, so threads that store the same byte at once do no harm.
  void store_under_mask(Value word, Value mask, Value bits, Attributes attributes) {
    const Value kept = build.op(Op::bit_or, {build.op(Op::bit_xor, {mask, build.i32(-1)}), bits});
    if (attributes.space == Space::local) {
      const Value old = build.load(Type::i32, word, attributes);
      return build.store(word, build.op(Op::bit_or, {build.op(Op::bit_and, {old, kept}), bits}),
                         attributes);
    }
    attributes.is_volatile = false;
    for (const auto& [op, operand] :
         {std::pair(AtomicOp::bit_and, kept), std::pair(AtomicOp::bit_or, bits)}) {
      build.append({Op::atomic, {word, operand}, static_cast<std::uint32_t>(op), attributes},
                   {Type::i32});
    }
  }

  Value word_at(const Place& place) {
    Value index = place.words ? place.words : build.op(Op::lshr, {place.bytes, build.i32(2)});
    if (wraps_) index = build.op(Op::bit_and, {index, build.i32(word_index_mask)});
    return build.op(Op::word, {place.variable, index});
  }

  /// For an access's last piece, it is the first word again unless that straddles two, and so it
  /// never lies out of bounds.
  Value last_word(const Piece& piece) {
    if (!piece.is_last)
      return word_at({piece.place.variable, {}, add(piece.place.words, build.i32(1))});
    return word_at({piece.place.variable, add(piece.place.bytes, build.i32(piece.size - 1)), {}});
  }

  Value bits_before(const Piece& piece) {
    if (piece.alignment >= word_bytes) return build.i32(0);
    const Value byte = build.op(Op::bit_and, {piece.first_byte, build.i32(word_bytes - 1)});
    return build.op(Op::shl, {byte, build.i32(3)});
  }

  /// By 32 less `shift`, which takes two steps, since that may be the whole width.
  Value shifted_by_rest(Op op, Value bits, Value shift) {
    return build.op(
        op, {build.op(op, {bits, build.i32(1)}), build.op(Op::bit_xor, {shift, build.i32(31)})});
  }

  Value mask_of(const Piece& piece) { return build.constant(Type::i32, low_bits(8 * piece.size)); }
  Value add(Value a, Value b) { return build.op(Op::add, {a, b}); }
  Value low_word(Value of_source) { return narrowed(map(of_source)); }

  Value narrowed(Value integer) {
    return build.type(integer) == Type::i32 ? integer : build.op(Op::low_word, {integer});
  }
  Value as_integer(Value value) { return as(integer_like(build.type(value)), value); }
  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  const Table<Variable, std::uint32_t>& element_bytes_;
  bool wraps_;  ///< Offsets count modulo 2^32, as they do on a host with pointers of 32 bits.
  Table<ValueInfo, KnownBits> known_;
  Table<ValueInfo, Place> places_;
};

}  // namespace

void lower_to_words(Module& module, bool keeps_vectors) {
  const Table<Variable, std::uint32_t> element_bytes =
      keeps_vectors ? choose_elements(module) : Table<Variable, std::uint32_t>(module.variables);
  for (Function& function : module.functions)
    rewrite_function<ToWords>(function, module, element_bytes);
  for (Variable& variable : module.variables) {
    variable.size = round_up<std::uint64_t>(variable.size, word_bytes);
    variable.alignment = std::max(variable.alignment, word_bytes);
    if (variable.space == Space::constant) variable.bytes.resize(variable.size);
  }
}

}  // namespace kiln::passes
