#include "targets/checks/self_checks.hpp"

#include <utility>

#include "ir/builder.hpp"
#include "kiln/detail/intrinsics.hpp"

namespace kiln::targets {
namespace {

using namespace ir;
using float_pair_check::Trial;
using order_check::senders;

/// `emit` gets a builder, the address of the arguments, and a function that traps if its operand
/// holds.
template <class Arguments>
Module module_with(const char* message, auto emit) {
  Module module;
  const SiteId failure = module.sites.add({message, "", 0});
  Function entry;
  entry.name = "kernel";
  Builder build(entry);
  const Value arguments = build.address(
      module.variables.add({"arguments", Space::arguments, sizeof(Arguments), alignof(Arguments)}));
  emit(build, arguments, [&](Value is_wrong) {
    build.if_then(is_wrong, [&] { build.append({Op::trap, {}, failure.index}); });
  });
  build.ret();
  module.entry = module.functions.add(std::move(entry));
  return module;
}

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

}  // namespace

Module float_pair_check::module() {
  return module_with<decltype(trials)>(
      "this device cannot compute with pairs of floats, so the doubles of this stream's kernels "
      "are wrong. Use DoubleMode::exact, or KILN_DOUBLES=exact",
      [](Builder& build, Value arguments, auto fail_if) {
        for (std::size_t offset = 0; offset < sizeof trials; offset += sizeof(Trial)) {
          fail_if(is_wrong(build, build.offset(arguments, static_cast<std::int64_t>(offset))));
        }
      });
}

Module order_check::module() {
  return module_with<detail::ViewOrigin>(
      "this device does not keep memory in order between groups, so the fences and ordered atomics "
      "of this stream's kernels do not hold. Pass such data from one launch to the next instead",
      [](Builder& build, Value arguments, auto fail_if) {
        emit_messages(build, arguments, fail_if);
      });
}

}  // namespace kiln::targets
