#include "targets/checks/probe.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "image/warp.hpp"
#include "ir/builder.hpp"
#include "kiln/detail/narrow_floats.hpp"

namespace kiln::targets::probe {

using namespace ir;

namespace {

enum Finding : std::uint8_t {
  cut_loop = 1,
  altered_fma = 2,
  scattered_lanes = 4,
  altered_doubles = 8,
  altered_halves = 16,
};

constexpr std::uint32_t threads_for_warps = 128;
constexpr std::uint32_t narrowest_subgroup = 4;

/// No compiler has a closed form for it.
constexpr std::uint32_t after_all_iterations = [] {
  std::uint32_t state = 0;
  for (std::uint32_t iteration = 0; iteration < iterations; ++iteration)
    state = state * state + iteration;
  return state;
}();

class KernelWriter {
 public:
  KernelWriter(Function& entry, VariableId arguments)
      : build_(entry), arguments_(build_.address(arguments)) {}

  void write(Quirks possible) {
    const Value thread = build_.position(Op::thread_index, 0);
    if (possible.cuts_loops) try_long_loop();
    if (possible.alters_fma) try_floats();
    if (possible.alters_doubles) try_doubles();
    if (possible.alters_halves) try_halves();
    if (possible.scatters_lanes) try_lanes(thread);
    const Value start = build_.convert(Op::bitcast, Type::ptr, build_.load(Type::i64, arguments_));
    const Value bytes = build_.op(Op::zext, {build_.op(Op::mul, {thread, build_.i32(4)})});
    build_.store(build_.op(Op::offset, {start, bytes}), findings_);
    build_.ret();
  }

 private:
  void expect(Finding otherwise, Value found, Value expected) {
    const Value differs = build_.op(Op::ne, {found, expected});
    findings_ = build_.op(
        Op::bit_or, {findings_, build_.select(differs, build_.i32(otherwise), build_.i32(0))});
  }

  Value argument(Type type, std::size_t offset) {
    return build_.load(type, build_.offset(arguments_, static_cast<std::int64_t>(offset)));
  }

  void try_long_loop() {
    const Value count = argument(Type::i32, offsetof(Arguments, iteration_count));
    const Value zero = build_.i32(0);
    const Values last = build_.loop({zero, zero}, {Type::i32}, [&](const Instruction& loop) {
      const Value iteration = loop.parameters()[0];
      const Value state = loop.parameters()[1];
      build_.if_then(build_.op(Op::eq, {iteration, count}), [&] { build_.exit(loop, {state}); });
      build_.repeat(loop, {build_.op(Op::add, {iteration, build_.i32(1)}),
                           build_.op(Op::add, {build_.op(Op::mul, {state, state}), iteration})});
    });
    expect(cut_loop, last[0], build_.i32(after_all_iterations));
  }

  /// Each gives another result if it is split, fused, factored or regrouped.
  void try_floats() {
    std::array<Value, Arguments{}.numbers.size()> in;
    for (std::size_t index = 0; index < in.size(); ++index) {
      in[index] = argument(Type::f32, offsetof(Arguments, numbers) + index * sizeof(float));
    }
    const auto [root, square, eighth, huge, also_huge, large, quarter] = in;
    const auto number = [&](float value) {
      return build_.function().intern(Constant::of_float(Type::f32, value));
    };
    const auto op = [&](Op operation, auto... operands) {
      return build_.op(operation, {operands...});
    };
    const auto gives = [&](float expected, Value found) {
      expect(altered_fma, build_.convert(Op::bitcast, Type::i32, found),
             build_.i32(std::bit_cast<std::uint32_t>(expected)));
    };
    gives(0x1p-24F, op(Op::mad, root, root, op(Op::fneg, square)));
    gives(0, op(Op::fsub, op(Op::fmul, root, root), square));
    gives(3e38F / 4, op(Op::fadd, op(Op::fmul, eighth, huge), op(Op::fmul, eighth, also_huge)));
    gives(3e38F / 4, op(Op::mad, eighth, huge, op(Op::fmul, eighth, also_huge)));
    gives(0, op(Op::fsub, op(Op::fadd, large, quarter), large));
    gives(1e8F, op(Op::fadd, op(Op::fadd, op(Op::fadd, large, number(3)), number(3)), root));
    gives(0, op(Op::mad, op(Op::mad, quarter, number(3), number(0x1p25F)), number(2),
                number(-0x1p26F)));
  }

  /// Each gives another result if it is split, rounded otherwise, or flushed.
  void try_doubles() {
    constexpr double least = std::numeric_limits<double>::denorm_min();
    constexpr std::array<double, 4> cases[] = {{1 + 0x1p-30, 1 + 0x1p-30, -1 - 0x1p-29, 0x1p-60},
                                               {1 + 0x1p-52, 1, 0x1p-53, 1 + 0x1p-51},
                                               {3 * least, 0.5, least, 2 * least},
                                               {least, 0x1p1000, -0., 0x1p-74},
                                               {-0., 1, -0., -0.},
                                               {0x1p1000, 0x1p1000, 1, HUGE_VAL}};
    for (const auto& [a, b, c, result] : cases) {
      const Value found = build_.op(Op::fma, {unknown(a), unknown(b), unknown(c)});
      expect(altered_doubles, build_.convert(Op::bitcast, Type::i64, found),
             build_.constant(Type::i64, std::bit_cast<std::uint64_t>(result)));
    }
  }

  /// Ties, subnormal numbers, overflow and NaN, none of which a shader language pins down.
  void try_halves() {
    const auto gives = [&](std::uint32_t expected, Value found) {
      expect(altered_halves, found, build_.i32(expected));
    };
    const auto narrowed = [&](Value number) { return build_.op(Op::float_to_half, {number}); };
    const auto widened = [&](std::uint32_t half) {
      return build_.op(Op::half_to_float, {unknown(Type::i32, half)});
    };
    const auto rounded = [&](float x) {
      return narrowed(unknown(Type::f32, std::bit_cast<std::uint32_t>(x)));
    };
    for (const float x :
         {1 + 0x1p-11F, 1 + 0x3p-11F, 0x3p-25F, -0x1p-25F, 65519.F, 65520.F, -1e9F}) {
      gives(detail::float_to_half(x), rounded(x));
    }
    constexpr std::uint32_t quiet_nan = 0x7E00;
    gives(quiet_nan, build_.op(Op::bit_and, {rounded(NAN), build_.i32(quiet_nan)}));
    for (const std::uint32_t half : {0x0001, 0x83FF, 0x8000, 0xFC00}) {
      gives(std::bit_cast<std::uint32_t>(detail::half_to_float(half)),
            build_.convert(Op::bitcast, Type::i32, widened(half)));
    }
    gives(0x3C02, narrowed(build_.op(Op::fadd, {widened(0x3C01), widened(0x1000)})));
    gives(0x0002, narrowed(build_.op(Op::fmul, {widened(0x0003), widened(0x3800)})));
    gives(0x7C00, narrowed(build_.op(Op::fadd, {widened(0x7BFF), widened(0x4C00)})));
  }

  Value unknown(double number) { return unknown(Type::f64, std::bit_cast<std::uint64_t>(number)); }

  Value unknown(Type type, std::uint64_t bits) {
    const Type integer = integer_like(type);
    const Value mixed = build_.op(Op::bit_xor, {argument(integer, offsetof(Arguments, zero)),
                                                build_.constant(integer, bits)});
    return type == integer ? mixed : build_.convert(Op::bitcast, type, mixed);
  }

  /// A subgroup serves the shuffles that are no wider than itself, whatever its size is.
  void try_lanes(Value thread) {
    for (std::uint32_t width = narrowest_subgroup; width <= threads_in_warp; width *= 2) {
      const Value first = build_.op(Op::bit_and, {thread, build_.i32(-width)});
      const Value other = build_.op(Op::add, {thread, build_.i32(1)});
      expect(scattered_lanes, build_.op(Op::shuffle, {thread, other, build_.i32(width)}),
             build_.op(Op::bit_or, {first, build_.op(Op::urem, {other, build_.i32(width)})}));
    }
  }

  Builder build_;
  Value arguments_;
  Value findings_ = build_.i32(0);
};

}  // namespace

Order order_for(Quirks possible) {
  const GroupShape group{possible.scatters_lanes ? threads_for_warps : 1, 1, 1};
  return {.kernel = {.name = name,
                     .header_offset = offsetof(Arguments, header),
                     .group = group,
                     .over_groups = true,
                     .is_watched = false},
          .specialization = {sizeof(Arguments),
                             {},
                             {{0, 0, sizeof(std::uint32_t)}},
                             passes::GroupFacts{group, threads_in_warp, 0}},
          .sought = possible};
}

Module module_for(Quirks possible) {
  Module module;
  Function entry;
  entry.name = "kernel";
  const VariableId arguments =
      module.variables.add({"arguments", Space::arguments, offsetof(Arguments, header), 8});
  KernelWriter(entry, arguments).write(possible);
  module.entry = module.functions.add(std::move(entry));
  return module;
}

Quirks quirks_of(std::uint32_t findings) {
  return {.cuts_loops = (findings & cut_loop) != 0,
          .alters_fma = (findings & altered_fma) != 0,
          .scatters_lanes = (findings & scattered_lanes) != 0,
          .alters_doubles = (findings & altered_doubles) != 0,
          .alters_halves = (findings & altered_halves) != 0};
}

}  // namespace kiln::targets::probe
