#include "runtime/streams/self_checks.hpp"

#include <array>

#include "ir/binary.hpp"
#include "ir/builder.hpp"
#include "kiln/detail/intrinsics.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {
namespace {

using namespace ir;

/// `emit` gets a builder, the address of the arguments, and a function that traps if its operand
/// holds. The result is never destroyed, so that it outlives any global.
const RegisteredKernel& make_kernel(const char* name, const ArgumentLayout& layout,
                                    const char* message, auto emit) {
  Module module;
  const SiteId failure = module.sites.add({message, "", 0});
  Function entry;
  entry.name = "kernel";
  Builder build(entry);
  const Value arguments = build.address(
      module.variables.add({"arguments", Space::arguments, layout.size, layout.alignment}));
  emit(build, arguments, [&](Value is_wrong) {
    build.if_then(is_wrong, [&] { build.append({Op::trap, {}, failure.index}); });
  });
  build.ret();
  module.entry = module.functions.add(std::move(entry));
  const std::string code = encode(module);
  return *new RegisteredKernel(*new KernelImage{"", "", name, layout, code, code}, nullptr);
}

void launch(Stream& stream, const RegisteredKernel& kernel, std::int64_t threads,
            const void* arguments) {
  OpenDevice& device = stream.device();
  const ArgumentLayout& layout = kernel.image.layout;
  LaunchArguments bound(layout, arguments, layout.alignment, device, /*packed=*/false);
  const Extent extent{threads, 1, 1};
  const LaunchShape shape{1, device.engine->group_for(extent)};
  stream.launch(device.kernels.find(kernel, shape, bound, KernelCache::Purpose::launch), extent,
                bound.bytes());
}

// --- Pairs of floats
// -------------------------------------------------------------------------------

/// A pair holds each of these exactly, and a float does not.
struct Trial {
  double a;
  double b;
  double c;
  double result = a * b + c;
};

constexpr std::array<Trial, 3> trials{
    {{0xFFF'FFD, 0x3'4567, 1}, {0xAB'CDEF, 0x76'5433, -0x1.3Dp46}, {1 + 0x1p-40, 1, -1 + 0x1p-25}}};

Value is_wrong(Builder& build, Value trial) {
  const auto number = [&](std::size_t offset, Type type = Type::f64) {
    return build.load(type, build.offset(trial, static_cast<std::int64_t>(offset)));
  };
  const Value a = number(offsetof(Trial, a));
  const Value product = build.op(Op::fmul, {a, number(offsetof(Trial, b))});
  const Value result = build.op(Op::fadd, {product, number(offsetof(Trial, c))});
  const Value bits = build.convert(Op::bitcast, Type::i64, result);
  return build.op(Op::ne, {bits, number(offsetof(Trial, result), Type::i64)});
}

// --- Order between groups
// --------------------------------------------------------------------------

constexpr std::int64_t senders = 1 << 14;

/// Each thread writes a message and then raises its flag. It looks at the flags of threads in other
/// groups, and must find the message behind each that is raised.
void emit_messages(Builder& build, Value arguments, auto fail_if) {
  const Value start = build.convert(Op::bitcast, Type::ptr, build.load(Type::i64, arguments));
  const Value thread = build.position(Op::launch_index, 0);
  const auto message_of = [&](std::int64_t distance) {
    const Value sender = build.op(Op::add, {thread, build.i32(distance)});
    const Value scattered = build.op(Op::mul, {sender, build.i32(419)});
    const Value word = build.op(Op::bit_and, {scattered, build.i32(senders - 1)});
    return build.op(Op::offset,
                    {start, build.op(Op::zext, {build.op(Op::mul, {word, build.i32(4)})})});
  };
  const auto on_flag = [&](Value message, AtomicOp op, Order order) {
    const Values operands{build.offset(message, senders * 4), build.i32(1)};
    return build
        .append({Op::atomic,
                 operands,
                 static_cast<std::uint32_t>(op),
                 {.alignment = 4, .order = order}},
                {Type::i32})
        .result();
  };
  build.store(message_of(0), build.i32(1));
  on_flag(message_of(0), AtomicOp::exchange, Order::release);
  Value is_missing = build.boolean(false);
  for (const std::int64_t distance : {256, -256, 1025, -4099}) {
    const Value flag = on_flag(message_of(distance), AtomicOp::read, Order::acquire);
    const Value message = build.load(Type::i32, message_of(distance));
    is_missing = build.op(Op::bit_or, {is_missing, build.op(Op::ult, {message, flag})});
  }
  fail_if(is_missing);
}

void check_order_between_groups(Stream& stream) {
  static const RegisteredKernel& kernel = make_kernel(
      "memory order check", {sizeof(detail::ViewOrigin), alignof(detail::ViewOrigin), {0}},
      "this device does not keep memory in order between groups, so the fences and ordered atomics "
      "of this stream's kernels do not hold. Pass such data from one launch to the next instead",
      [](Builder& build, Value arguments, auto fail_if) {
        emit_messages(build, arguments, fail_if);
      });
  // Not from the pool, whose upkeep would wait for the launch that needs this check.
  constexpr std::size_t bytes = 2 * senders * 4;
  const std::shared_ptr<Memory> memory = stream.device().engine->allocate(bytes);
  stream.submit_now([&](Queue& queue) { queue.zero(*memory, 0, bytes); });
  const detail::ViewOrigin view{add_buffer({stream.shared_device(), memory, bytes})};
  const std::shared_ptr<void> removal(nullptr, [&](void*) { remove_buffer(view.handle); });
  launch(stream, kernel, senders, &view);
}

}  // namespace

const RegisteredKernel& float_pair_check() {
  static const RegisteredKernel& kernel = make_kernel(
      "float_pair check", {sizeof trials, alignof(Trial)},
      "this device cannot compute with pairs of floats, so the doubles of this stream's kernels "
      "are wrong. Use DoubleMode::exact, or KILN_DOUBLES=exact",
      [](Builder& build, Value arguments, auto fail_if) {
        for (std::size_t offset = 0; offset < sizeof trials; offset += sizeof(Trial)) {
          fail_if(is_wrong(build, build.offset(arguments, static_cast<std::int64_t>(offset))));
        }
      });
  return kernel;
}

const void* float_pair_check_arguments() { return trials.data(); }

void launch_self_check(Stream& stream, SelfCheck check) {
  if (check == SelfCheck::order_between_groups) return check_order_between_groups(stream);
  launch(stream, float_pair_check(), 1, float_pair_check_arguments());
}

}  // namespace kiln::runtime
