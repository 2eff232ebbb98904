#include "targets/wasm/walk_rows.hpp"

#include "image/launch_abi.hpp"
#include "ir/builder.hpp"

namespace kiln::wasm {

using namespace ir;

void walk_rows(Module& module, std::uint32_t header_offset) {
  Function entry;
  entry.name = "walk_rows";
  Builder build(entry);
  const auto index_parameter = [&] {
    return build.convert(Op::float_to_signed, Type::i64, entry.add_parameter(Type::f64));
  };
  const Value begin = index_parameter();
  const Value end = index_parameter();
  const Value data = entry.add_parameter(Type::ptr);
  const Value stack = entry.add_parameter(Type::ptr);
  const Value extent = build.offset(
      data, std::int64_t{header_offset} + std::int64_t{offsetof(LaunchHeader, extent)});
  const Value width = build.load(Type::i64, extent);
  const Value height = build.load(Type::i64, build.offset(extent, sizeof(std::int64_t)));
  const Value rows = build.op(Op::udiv, {begin, width});
  const Values start{build.op(Op::sub, {end, begin}), build.op(Op::urem, {begin, width}),
                     build.op(Op::urem, {rows, height}), build.op(Op::udiv, {rows, height})};

  build.loop(start, {}, [&](const Instruction& loop) {
    const Value left = loop.parameters()[0];
    const Value x = loop.parameters()[1];
    const Value y = loop.parameters()[2];
    const Value z = loop.parameters()[3];
    const Value room = build.op(Op::sub, {width, x});
    const Value count = build.select(build.op(Op::ult, {left, room}), left, room);
    build.call(module.entry, {x, build.op(Op::add, {x, count}), y, z, data, stack}, {});
    build.if_then(build.op(Op::eq, {left, count}), [&] { build.exit(loop); });

    const Value zero = build.i64(0);
    const Value rest = build.op(Op::sub, {left, count});
    const Value next_y = build.op(Op::add, {y, build.i64(1)});
    build.if_then(build.op(Op::ne, {next_y, height}),
                  [&] { build.repeat(loop, {rest, zero, next_y, z}); });
    build.repeat(loop, {rest, zero, zero, build.op(Op::add, {z, build.i64(1)})});
  });
  build.ret();
  module.entry = module.functions.add(std::move(entry));
}

}  // namespace kiln::wasm
