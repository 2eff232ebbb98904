#include "passes/lower/tagged_pointers.hpp"

#include <algorithm>
#include <cstring>

#include "image/tagged_pointer.hpp"
#include "passes/analysis/buffer_positions.hpp"
#include "passes/analysis/pointer_roots.hpp"
#include "passes/checkpoint.hpp"
#include "passes/rewriter.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Of a variable other than a buffer.
std::uint64_t fixed_start(VariableId variable) {
  return tagged_pointer::start_of(std::uint64_t{variable.index} + 1);
}

Type without_pointer(Type type) { return type == Type::ptr ? Type::i64 : type; }

Types without_pointers(Types types) {
  std::ranges::transform(types, types.begin(), without_pointer);
  return types;
}

bool changes_memory(const Instruction& access) {
  return access.op != Op::load && (access.op != Op::atomic || access.atomic_op() != AtomicOp::read);
}

class TagPointers final : public Rewriter {
 public:
  TagPointers(const Module& module, FunctionId id, Builder& builder, const PointerRoots& roots,
              const BufferPositions& positions)
      : Rewriter(module.functions[id], builder),
        module_(module),
        id_(id),
        roots_(roots),
        buffer_starts_(module.variables),
        addresses_(source.values) {
    for (const auto& [buffer, position] : positions) {
      const Value view = build.offset(address_of(module.find_variable(Space::arguments)), position);
      buffer_starts_[buffer] =
          without_offset(build.load(Type::i64, view, {.space = Space::arguments}));
    }
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_access(instruction.op)) return rewrite_access(instruction);
    switch (instruction.op) {
      case Op::address: return rewrite_address(instruction);
      case Op::within: return rewrite_within(instruction);
      case Op::offset: return rewrite_offset(instruction);
      case Op::bitcast: return rewrite_bitcast(instruction);
      default: return copy_with_integers(instruction);
    }
  }

  void rewrite_address(const Instruction& address) {
    bind(address.result(), start_of(address.variable()));
    addresses_[address.result()] = address_of(address.variable());
  }

  void rewrite_within(const Instruction& within) {
    const Value bits = bits_of(within.operands[0]);
    const Value offset = build.op(Op::bit_and, {bits, build.i64(tagged_pointer::offset_mask)});
    bind(within.result(), bits);
    addresses_[within.result()] = build.op(Op::offset, {address_of(within.variable()), offset});
  }

  void rewrite_offset(const Instruction& offset) {
    const Value base = offset.operands[0];
    const Value bytes = map(offset.operands[1]);
    bind(offset.result(), build.op(Op::add, {bits_of(base), bytes}));
    if (const PointerRoots::Roots& roots = roots_.of(id_, base); roots.size() == 1) {
      addresses_[offset.result()] = build.op(Op::offset, {address_in(roots[0], base), bytes});
    }
  }

  void rewrite_bitcast(const Instruction& cast) {
    const Value bits = bits_of(cast.operands[0]);
    const Type type = without_pointer(source.type(cast.result()));
    bind(cast.result(), build.type(bits) == type ? bits : build.convert(Op::bitcast, type, bits));
  }

  void copy_with_integers(const Instruction& instruction) {
    const Instruction& emitted = build.append(with_bits(instruction), result_types(instruction));
    bind(instruction, emitted);
    bind(instruction.results, emitted.results);
    bind(instruction.parameters, emitted.parameters);
    for (std::size_t index = 0; index < instruction.regions.size(); ++index) {
      build.in_region(emitted, index, [&] { rewrite_region(instruction.regions[index]); });
    }
  }

  void rewrite_access(const Instruction& access) {
    PointerRoots::Roots roots = roots_.of(id_, access.operands[0]);
    if (changes_memory(access)) {
      std::erase_if(roots, [&](VariableId root) {
        return space_of(root) == Space::constant || space_of(root) == Space::arguments;
      });
    }
    if (roots.empty())
      return bind(access.results, build.zeros(result_types(access)));  // Undefined.
    bind(access.results, roots.size() == 1 ? access_in(roots[0], access) : by_tag(roots, access));
  }

  /// A buffer's tag is known only at launch, so this compares rather than switches.
  Values by_tag(const PointerRoots::Roots& roots, const Instruction& access) {
    const Value start = without_offset(bits_of(access.operands[0]));
    return build.block(result_types(access), [&](const Instruction& block) {
      for (std::size_t index = 0; index + 1 < roots.size(); ++index) {
        build.if_then(build.op(Op::eq, {start, start_of(roots[index])}),
                      [&] { build.exit(block, access_in(roots[index], access)); });
      }
      build.exit(block, access_in(roots.back(), access));
    });
  }

  Values access_in(VariableId root, const Instruction& access) {
    Instruction changed = with_bits(access);
    changed.operands[0] = address_in(root, access.operands[0]);
    changed.attributes.space = space_of(root);
    return build.append(std::move(changed), result_types(access)).results;
  }

  /// It subtracts and does not mask, since a pointer may stray below its variable and come back.
  Value address_in(VariableId root, Value pointer) {
    if (addresses_[pointer]) return addresses_[pointer];
    const Value offset = build.op(Op::sub, {bits_of(pointer), start_of(root)});
    return build.op(Op::offset, {address_of(root), offset});
  }

  Instruction with_bits(const Instruction& instruction) {
    Instruction changed = mapped(instruction);
    std::ranges::transform(instruction.operands, changed.operands.begin(),
                           [&](Value operand) { return bits_of(operand); });
    return changed;
  }

  Value bits_of(Value value) {
    const bool is_null = source.type(value) == Type::ptr && source.constant(value);
    return is_null ? build.i64(0) : map(value);
  }

  Value start_of(VariableId root) {
    if (space_of(root) != Space::buffer) return build.constant(Type::i64, fixed_start(root));
    ensure(static_cast<bool>(buffer_starts_[root]), "the arguments point to each buffer");
    return buffer_starts_[root];
  }

  Value without_offset(Value bits) {
    return build.op(Op::bit_and, {bits, build.constant(Type::i64, ~tagged_pointer::offset_mask)});
  }

  Value address_of(VariableId root) { return build.address(root, space_of(root)); }
  Space space_of(VariableId root) const { return module_.variables[root].space; }

  Types result_types(const Instruction& instruction) const {
    return without_pointers(source.types(instruction.results));
  }

  const Module& module_;
  FunctionId id_;
  const PointerRoots& roots_;
  Table<Variable, Value> buffer_starts_;
  Table<ValueInfo, Value> addresses_;  ///< A pointer with one root, as an address in that root.
};

Function with_tagged_pointers(const Module& module, FunctionId id, const PointerRoots& roots,
                              const BufferPositions& positions) {
  const Function& function = module.functions[id];
  Function result;
  result.name = function.name;
  result.noinline = function.noinline;
  result.result_types = without_pointers(function.result_types);
  for (const Type type : without_pointers(function.types(function.parameters))) {
    result.add_parameter(type);
  }
  Builder build(result);
  TagPointers(module, id, build, roots, positions).rewrite_body(result.parameters);
  return result;
}

void resolve_relocations(Variable& constant) {
  for (const auto& [position, target] : std::exchange(constant.relocations, {})) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &constant.bytes[position], sizeof bits);
    bits += fixed_start(target);
    std::memcpy(&constant.bytes[position], &bits, sizeof bits);
  }
}

void record_positions(Variable& arguments, const BufferPositions& positions) {
  for (const auto& [buffer, position] : positions) {
    if (std::ranges::count(arguments.views, buffer, &KnownView::buffer) == 0) {
      arguments.views.push_back({position, buffer, 1});
    }
  }
}

}  // namespace

void lower_to_tagged_pointers(Module& module) {
  ensure(module.variables.size() < tagged_pointer::first_buffer_tag, "each variable can get a tag");
  const PointerRoots roots(module);
  const BufferPositions positions = find_buffer_positions(module);
  for (const FunctionId id : module.functions.handles()) {
    module.functions[id] = with_tagged_pointers(module, id, roots, positions);
  }
  for (Variable& variable : module.variables) {
    resolve_relocations(variable);
    if (variable.space == Space::arguments) record_positions(variable, positions);
  }
  checkpoint(module, "lower_to_tagged_pointers");
}

}  // namespace kiln::passes
