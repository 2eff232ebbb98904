#include "runtime/devices/float_pair_check.hpp"

#include <array>

#include "ir/binary.hpp"
#include "ir/builder.hpp"

namespace kiln::runtime {
namespace {

using namespace ir;

/// A pair holds each of these exactly, and a float does not.
struct Trial {
  double a;
  double b;
  double c;
  double result = a * b + c;
};

constexpr std::array<Trial, 3> trials{
    {{0xFFF'FFD, 0x3'4567, 1}, {0xAB'CDEF, 0x76'5433, -0x1.3Dp46}, {1 + 0x1p-40, 1, -1 + 0x1p-25}}};

void emit_trial(Builder& build, Value trial, SiteId failure) {
  const auto number = [&](std::size_t offset, Type type = Type::f64) {
    return build.load(type, build.offset(trial, static_cast<std::int64_t>(offset)));
  };
  const Value a = number(offsetof(Trial, a));
  const Value product = build.op(Op::fmul, {a, number(offsetof(Trial, b))});
  const Value result = build.op(Op::fadd, {product, number(offsetof(Trial, c))});
  const Value bits = build.convert(Op::bitcast, Type::i64, result);
  build.if_then(build.op(Op::ne, {bits, number(offsetof(Trial, result), Type::i64)}),
                [&] { build.append({Op::trap, {}, failure.index}); });
}

KernelImage make_image() {
  const ArgumentLayout layout{sizeof trials, alignof(Trial)};
  Module module;
  const SiteId failure = module.sites.add(
      {"this device cannot compute with pairs of floats, so the doubles of this stream's kernels "
       "are wrong. Use DoubleMode::exact, or KILN_DOUBLES=exact",
       "", 0});
  Function entry;
  entry.name = "kernel";
  Builder build(entry);
  const Value arguments = build.address(
      module.variables.add({"arguments", Space::arguments, layout.size, layout.alignment}));
  for (std::int64_t offset = 0; offset < layout.size; offset += sizeof(Trial)) {
    emit_trial(build, build.offset(arguments, offset), failure);
  }
  build.ret();
  module.entry = module.functions.add(std::move(entry));
  const std::string code = encode(module);
  return {"", "", "float_pair check", layout, code, code};
}

}  // namespace

const RegisteredKernel& float_pair_check() {
  static const KernelImage& image = *new KernelImage(make_image());  // Outlives any global.
  static const RegisteredKernel kernel{image, nullptr};
  return kernel;
}

const void* float_pair_check_arguments() { return trials.data(); }

}  // namespace kiln::runtime
