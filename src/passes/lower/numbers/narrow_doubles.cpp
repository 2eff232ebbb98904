#include "passes/lower/numbers/narrow_doubles.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/splitter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// A double's parts are whether it is only a copy, its bits if so, and the floats to compute with.
/// The first is nearly always a constant, so folding leaves just the parts that each use needs.
class NarrowDoubles : public Splitter {
 public:
  NarrowDoubles(Module& whole, FunctionId function, Builder& builder, const Module& library,
                std::size_t floats, const char* suffix)
      : Splitter(whole, function, builder, Type::f64, with_copy(Types(floats, Type::f32))),
        library_(library),
        floats_(floats),
        suffix_(suffix) {}

 protected:
  virtual Values to_floats(Value whole) = 0;
  virtual Value from_floats(const Values& floats) = 0;
  /// Returns nothing to leave the operation to exact arithmetic.
  virtual Values compute(Op op, const Values& operands, const Types& result_types) = 0;

 private:
  static constexpr std::ptrdiff_t copy_parts = 2;

  static Types with_copy(Types floats) {
    floats.insert(floats.begin(), {Type::boolean, Type::i64});
    return floats;
  }

  Values split(Value whole) final {
    Values parts = to_floats(whole);
    parts.insert(parts.begin(),
                 {build.boolean(true), build.convert(Op::bitcast, Type::i64, whole)});
    return parts;
  }

  Value join(const Values& parts) final {
    const Value computed = from_floats({parts.begin() + copy_parts, parts.end()});
    return build.select(parts[0], build.convert(Op::bitcast, Type::f64, parts[1]), computed);
  }

  Values expand(const Instruction& instruction) final {
    const Op op = instruction.op;
    const Types results = source.types(instruction.results);
    const auto has_double = [](const Types& types) { return std::ranges::count(types, Type::f64); };
    if (!has_double(results) && !has_double(source.types(instruction.operands))) return {};
    if (op == Op::call) return as_parts(results, call_narrow_form(instruction));
    if (!is_pure(op) || op == Op::bitcast) return {};

    Values operands = narrowed(instruction.operands);
    if (op != Op::fconvert) return as_parts(results, compute(op, operands, narrowed(results)));
    operands.resize(narrowed(results).size(), build.constant(Type::f32, 0));
    return as_parts(results, operands);
  }

  Values call_narrow_form(const Instruction& call) {
    const std::string name = module.functions[call.callee()].name + suffix_;
    // What it wrote through a pointer would be narrow too.
    if (std::ranges::count(source.types(call.operands), Type::ptr) != 0 ||
        !library_.find_function(name)) {
      return {};
    }
    return call_builtin(module, build, name, narrowed(call.operands),
                        narrowed(source.types(call.results)));
  }

  Values narrowed(const Values& values) {
    Values all;
    for (const Value value : values) {
      const Values parts = parts_of(value);
      all.insert(all.end(), parts.begin() + (parts.size() > 1 ? copy_parts : 0), parts.end());
    }
    return all;
  }

  Types narrowed(const Types& types) const {
    Types all;
    for (const Type type : types) {
      type == Type::f64 ? all.resize(all.size() + floats_, Type::f32) : all.push_back(type);
    }
    return all;
  }

  Values as_parts(const Types& types, Values computed) {
    if (computed.empty()) return {};
    auto next = computed.begin();
    for (const Type type : types) {
      if (type == Type::f64) next = computed.insert(next, {build.boolean(false), build.i64(0)});
      next += type == Type::f64 ? copy_parts + static_cast<std::ptrdiff_t>(floats_) : 1;
    }
    return computed;
  }

  const Module& library_;
  std::size_t floats_;
  const char* suffix_;
};

class ToFloats final : public NarrowDoubles {
 public:
  ToFloats(Module& whole, FunctionId function, Builder& builder, const Module& library)
      : NarrowDoubles(whole, function, builder, library, 1, "f") {}

 private:
  Values to_floats(Value whole) override { return {build.convert(Op::fconvert, Type::f32, whole)}; }

  Value from_floats(const Values& floats) override {
    return build.convert(Op::fconvert, Type::f64, floats[0]);
  }

  Values compute(Op op, const Values& operands, const Types& result_types) override {
    return build.append({op, operands}, result_types).results;
  }
};

class ToPairs final : public NarrowDoubles {
 public:
  ToPairs(Module& whole, FunctionId function, Builder& builder, const Module& library)
      : NarrowDoubles(whole, function, builder, library, 2, "_pair") {}

 private:
  Values to_floats(Value whole) override {
    if (const auto constant = build.function().constant(whole)) return pair(constant->as_double());
    return call_builtin(module, build, pair_from_bits,
                        {build.convert(Op::bitcast, Type::i64, whole)}, {Type::f32, Type::f32});
  }

  /// As `pair_from_bits` does it, so that a constant equals the same number from memory.
  Values pair(double number) {
    const auto flushed = [](float x) { return std::isnormal(x) ? x : std::copysign(0.F, x); };
    const auto constant = [&](float x) {
      return build.function().intern(Constant::of_float(Type::f32, x));
    };
    const auto high = static_cast<float>(number);
    if (!std::isnormal(high))
      return {constant(std::abs(high) < 1 ? flushed(high) : high), constant(0)};
    const float low = flushed(static_cast<float>(number - high));
    const float sum = high + low;
    if (!std::isfinite(sum)) return {constant(high), constant(0)};
    return {constant(sum), constant(low - (sum - high))};
  }

  Value from_floats(const Values& floats) override {
    return build.convert(Op::bitcast, Type::f64,
                         call_builtin(module, build, pair_to_bits, floats, {Type::i64})[0]);
  }

  Values compute(Op op, const Values& operands, const Types& result_types) override {
    if (op == Op::mad || op == Op::fma) {
      const Values product =
          compute(Op::fmul, {operands.begin(), operands.end() - 2}, result_types);
      return compute(Op::fadd, {product[0], product[1], operands[4], operands[5]}, result_types);
    }
    const bool is_wide = build.type(operands[0]) == Type::i64 || result_types[0] == Type::i64;
    if (is_wide || std::ranges::count(pair_operations, op) == 0) return {};
    return call_builtin(module, build, std::string(pair_prefix).append(name(op)), operands,
                        result_types);
  }
};

}  // namespace

void narrow_doubles_to_floats(Module& module, const Module& library) {
  split_values<ToFloats>(module, library);
}

void narrow_doubles_to_pairs(Module& module, const Module& library) {
  split_values<ToPairs>(module, library);
}

}  // namespace kiln::passes
