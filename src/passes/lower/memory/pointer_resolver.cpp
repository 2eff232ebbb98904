#include "passes/lower/memory/pointer_resolver.hpp"

#include <algorithm>
#include <cstring>

#include "passes/rewriter.hpp"
#include "support/insertion_sort.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

Types with_pointers_as(Type bits, Types types) {
  std::ranges::replace(types, Type::ptr, bits);
  return types;
}

class Resolver final : public Rewriter {
 public:
  Resolver(const Module& module, FunctionId id, Builder& builder, const PointerRoots& roots,
           const BufferPositions& positions, const PointerScheme& scheme)
      : Rewriter(module.functions[id], builder),
        module_(module),
        id_(id),
        roots_(roots),
        scheme_(scheme),
        bits_type_(scheme.bits_type()),
        buffer_starts_(module.variables),
        addresses_(source.values) {
    for (const auto& [buffer, position] : positions) {
      const Value arguments = address_of(module.find_variable(Space::arguments));
      buffer_starts_[buffer] = scheme.buffer_start(build, arguments, buffer, position);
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
    const Value offset =
        scheme_.view_offset(build, bits, start_of(within.variable()), within.attributes.alignment);
    bind(within.result(), bits);
    addresses_[within.result()] = build.op(Op::offset, {address_of(within.variable()), offset});
  }

  void rewrite_offset(const Instruction& offset) {
    const Value base = offset.operands[0];
    const Value bytes = map(offset.operands[1]);
    bind(offset.result(), build.op(Op::add, {bits_of(base), resized(bytes, bits_type_)}));
    // A pointer may stray below its variable and come back, and 32 bits cannot tell that it has.
    const PointerRoots::Roots& roots = roots_.of(id_, base);
    if (roots.size() == 1 && (addresses_[base] || bits_type_ == Type::i64)) {
      addresses_[offset.result()] = build.op(Op::offset, {address_in(roots[0], base), bytes});
    }
  }

  void rewrite_bitcast(const Instruction& cast) {
    Value bits = stored_form(cast.operands[0]);
    const Type type = with_pointers_as(Type::i64, source.types(cast.results))[0];
    if (build.type(bits) != type) bits = build.convert(Op::bitcast, type, bits);
    bind_stored_form(cast.result(), bits);
  }

  void copy_with_integers(const Instruction& instruction) {
    Instruction changed = mapped(instruction);
    std::ranges::transform(instruction.operands, changed.operands.begin(),
                           [&](Value operand) { return bits_of(operand); });
    const Instruction& emitted = build.append(
        std::move(changed), with_pointers_as(bits_type_, source.types(instruction.results)));
    bind(instruction, emitted);
    bind(instruction.results, emitted.results);
    bind(instruction.parameters(), emitted.parameters());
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
    insertion_sort(
        roots, [&](VariableId root) { return std::pair(space_of(root) == Space::buffer, root); });
    const Values results = roots.empty() ? build.zeros(stored_types(access))  // Undefined.
                                         : access_in_any(roots, access);
    for (std::size_t index = 0; index < results.size(); ++index) {
      bind_stored_form(access.results[index], results[index]);
    }
  }

  /// A buffer's start is known only at launch, so this compares rather than switches.
  Values access_in_any(std::span<const VariableId> roots, const Instruction& access) {
    if (roots.size() == 1) return access_in(roots[0], access);
    const auto earlier = roots.first(roots.size() / 2);
    const auto later = roots.subspan(earlier.size());
    Values starts;
    for (const VariableId root : earlier) starts.push_back(start_of(root));
    return build.if_else(
        scheme_.points_into(build, bits_of(access.operands[0]), starts, start_of(later[0])),
        stored_types(access), [&] { return access_in_any(earlier, access); },
        [&] { return access_in_any(later, access); });
  }

  Values access_in(VariableId root, const Instruction& access) {
    Instruction changed = mapped(access);
    changed.operands[0] = address_in(root, access.operands[0]);
    for (std::size_t index = 1; index < access.operands.size(); ++index) {
      changed.operands[index] = stored_form(access.operands[index]);
    }
    changed.attributes.space = space_of(root);
    return build.append(std::move(changed), stored_types(access)).results;
  }

  Value address_in(VariableId root, Value pointer) {
    if (addresses_[pointer]) return addresses_[pointer];
    const Value offset = build.op(Op::sub, {bits_of(pointer), start_of(root)});
    return build.op(Op::offset, {address_of(root), resized(offset, Type::i64)});
  }

  Value bits_of(Value value) {
    const bool is_null = source.type(value) == Type::ptr && source.constant(value);
    return is_null ? build.constant(bits_type_, 0) : map(value);
  }

  /// A value as memory and `bitcast` see it.
  Value stored_form(Value value) {
    return source.type(value) == Type::ptr ? resized(bits_of(value), Type::i64) : map(value);
  }

  void bind_stored_form(Value value, Value stored) {
    bind(value, source.type(value) == Type::ptr ? resized(stored, bits_type_) : stored);
  }

  Types stored_types(const Instruction& access) const {
    return with_pointers_as(Type::i64, source.types(access.results));
  }

  Value resized(Value integer, Type type) {
    if (build.type(integer) == type) return integer;
    return build.convert(type == Type::i64 ? Op::zext : Op::low_word, type, integer);
  }

  Value start_of(VariableId root) {
    if (space_of(root) != Space::buffer) {
      return build.constant(bits_type_, scheme_.fixed_start(root));
    }
    ensure(static_cast<bool>(buffer_starts_[root]), "the arguments point to each buffer");
    return buffer_starts_[root];
  }

  Value address_of(VariableId root) { return build.address(root, space_of(root)); }
  Space space_of(VariableId root) const { return module_.variables[root].space; }

  const Module& module_;
  FunctionId id_;
  const PointerRoots& roots_;
  const PointerScheme& scheme_;
  Type bits_type_;
  Table<Variable, Value> buffer_starts_;
  Table<ValueInfo, Value> addresses_;  ///< A pointer with one root, as an address in that root.
};

Function declaration_with_pointers_as(Type bits, const Function& function) {
  Function result;
  result.name = function.name;
  result.noinline = function.noinline;
  result.result_types = with_pointers_as(bits, function.result_types);
  for (const Type type : with_pointers_as(bits, function.types(function.parameters))) {
    result.add_parameter(type);
  }
  return result;
}

void resolve_relocations(Variable& constant, std::size_t width, const PointerScheme& scheme) {
  for (const auto& [position, target] : std::exchange(constant.relocations, {})) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &constant.bytes[position], width);
    bits += scheme.fixed_start(target);
    std::memcpy(&constant.bytes[position], &bits, width);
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

void resolve_pointers(Module& module, const PointerRoots& roots, const BufferPositions& positions,
                      const PointerScheme& scheme) {
  for (const FunctionId id : module.functions.handles()) {
    Function result = declaration_with_pointers_as(scheme.bits_type(), module.functions[id]);
    Builder build(result);
    Resolver(module, id, build, roots, positions, scheme).rewrite_body(result.parameters);
    module.functions[id] = std::move(result);
  }
  for (Variable& variable : module.variables) {
    resolve_relocations(variable, module.pointer_bytes, scheme);
    if (variable.space == Space::arguments) record_positions(variable, positions);
  }
}

}  // namespace kiln::passes
