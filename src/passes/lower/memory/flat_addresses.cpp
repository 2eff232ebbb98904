#include "passes/lower/memory/flat_addresses.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "passes/lower/memory/pointer_resolver.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Keeps a pointer that strays a little below its variable in order, and away from null.
constexpr std::uint64_t lowest_address = 1 << 16;

/// Code such as memcpy goes by the alignment that it sees.
constexpr std::uint64_t least_alignment = 16;

constexpr std::uint32_t address_bytes = 4;

class Flat final : public PointerScheme {
 public:
  Flat(const Module& module, const BufferPositions& positions, std::uint32_t starts_offset,
       Type bits)
      : bits_(bits), places_(module.variables) {
    for (const VariableId id : module.variables.handles()) {
      const Variable& variable = module.variables[id];
      if (variable.space == Space::buffer) continue;
      places_[id] = round_up(end_, std::max<std::uint64_t>(variable.alignment, least_alignment));
      end_ = places_[id] + variable.size + 1;  // So that no variable's end is another's start.
    }
    for (const auto& [buffer, position] : positions) {
      places_[buffer] = std::exchange(starts_offset, starts_offset + address_bytes);
    }
  }

  std::uint32_t end() const { return static_cast<std::uint32_t>(end_); }

  Type bits_type() const override { return bits_; }
  std::uint64_t fixed_start(VariableId variable) const override { return places_[variable]; }

  Value buffer_start(Builder& build, Value arguments, VariableId buffer,
                     std::uint32_t /*position*/) const override {
    const Value start = build.offset(arguments, static_cast<std::int64_t>(places_[buffer]));
    const Value address = build.load(Type::i32, start, {.space = Space::arguments});
    return bits_ == Type::i32 ? address : build.op(Op::zext, {address});
  }

  /// The mask changes nothing, but shows the alignment to later passes.
  Value view_offset(Builder& build, Value bits, Value start,
                    std::uint32_t alignment) const override {
    const Value mask = build.i32(-std::int64_t{std::max(alignment, 1U)});
    Value distance = build.op(Op::sub, {bits, start});
    if (bits_ == Type::i64) distance = build.op(Op::low_word, {distance});
    return build.op(Op::zext, {build.op(Op::bit_and, {distance, mask})});
  }

  Value points_into(Builder& build, Value bits, const Values& /*starts*/,
                    Value next) const override {
    if (bits_ == Type::i32) return build.op(Op::ult, {bits, next});
    return build.op(Op::ult, {build.op(Op::low_word, {bits}), build.op(Op::low_word, {next})});
  }

 private:
  Type bits_;
  /// A variable's address, or for a buffer where the arguments hold that.
  Table<Variable, std::uint64_t> places_;
  std::uint64_t end_ = lowest_address;
};

/// The pointers whose bits the instruction tells from those of other variables, or gives away.
Values exposed_by(const Function& function, FunctionId id, const Instruction& instruction,
                  const PointerRoots& roots) {
  const auto is_pointer = [&](Value value) { return function.type(value) == Type::ptr; };
  Values pointers = instruction.operands;
  pointers.erase_if(std::not_fn(is_pointer));
  if (pointers.empty() || instruction.op == Op::bitcast) return pointers;
  const PointerRoots::Roots& first = roots.of(id, pointers.front());
  if (is_access(instruction.op)) {
    if (first.size() == 1) pointers.erase(pointers.begin());
    return pointers;
  }
  const bool compares = instruction.results.size() == 1 && is_pure(instruction.op) &&
                        function.type(instruction.result()) == Type::boolean;
  const PointerRoots::Roots& second = roots.of(id, pointers.back());
  const bool has_one_root =
      first.empty() || second.empty() || (first == second && first.size() == 1);
  return compares && !has_one_root ? pointers : Values{};
}

bool mixes_buffers(const Module& module, const PointerRoots& roots) {
  std::set<VariableId> exposed;
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& instruction) {
      for (const Value pointer : exposed_by(function, id, instruction, roots)) {
        for (const VariableId root : roots.of(id, pointer)) {
          if (module.variables[root].space == Space::buffer) exposed.insert(root);
        }
      }
    });
  }
  return exposed.size() > 1;
}

}  // namespace

FlatAddresses lower_to_flat_addresses(Module& module, std::uint32_t starts_offset,
                                      bool has_host_addresses) {
  const PointerRoots roots(module, PointerRoots::Makers::this_kernel);
  const BufferPositions positions = find_buffer_positions(module);
  if (const VariableId arguments = module.find_variable(Space::arguments)) {
    module.variables[arguments].size = starts_offset + positions.size() * address_bytes;
  }
  const Flat scheme(module, positions, starts_offset,
                    has_host_addresses && module.pointer_bytes == 8 ? Type::i64 : Type::i32);
  const FlatAddresses addresses{scheme.end(), mixes_buffers(module, roots)};
  resolve_pointers(module, roots, positions, scheme);
  return addresses;
}

}  // namespace kiln::passes
