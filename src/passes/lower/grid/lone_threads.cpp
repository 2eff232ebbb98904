#include "passes/lower/grid/lone_threads.hpp"

#include "passes/analysis/variable_uses.hpp"
#include "passes/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class PlaceByIndex final : public Rewriter {
 public:
  PlaceByIndex(const Function& entry, Builder& builder, const Module& module,
               const HeaderReader& header)
      : Rewriter(entry, builder),
        group_(module.group_size.value_or(std::array{1U, 1U, 1U})),
        header_(header) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (const Value place = lowered(instruction)) return bind(instruction.result(), place);
    copy(instruction);
  }

  Value lowered(const Instruction& instruction) {
    const unsigned axis = instruction.axis();
    const auto index = [&] { return build.position(Op::launch_index, axis); };
    switch (instruction.op) {
      case Op::launch_index:
        return source.type(instruction.result()) == Type::i32 ? index()
                                                              : build.op(Op::zext, {index()});
      case Op::thread_index: return build.op(Op::urem, {index(), build.i32(group_[axis])});
      case Op::group_index: return build.op(Op::udiv, {index(), build.i32(group_[axis])});
      case Op::group_count: return header_.extent(build, axis, Type::i32);
      case Op::lane: return build.i32(0);
      default: return {};
    }
  }

  std::array<std::uint32_t, 3> group_;
  const HeaderReader& header_;
};

class ClaimNothing final : public Rewriter {
 public:
  ClaimNothing(const Function& function, Builder& builder, VariableId record)
      : Rewriter(function, builder), record_(record) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!is_atomic(instruction.op) || accessed_variable(source, instruction) != record_) {
      return void(copy(instruction));
    }
    if (instruction.op == Op::compare_exchange) {
      build.store(map(instruction.operands[0]), map(instruction.operands[2]),
                  {.space = Space::buffer});
    }
    bind(instruction.result(), build.i32(0));
  }

  VariableId record_;
};

}  // namespace

void lower_to_lone_threads(Module& module, std::uint32_t header_offset) {
  const HeaderReader header(module, header_offset);
  rewrite_function<PlaceByIndex>(module.functions[module.entry], module, header);
  module.group_size.reset();
}

void report_without_atomics(Module& module) {
  if (module.sites.size() == 0) return;
  const VariableId record = fault_record_variable(module);
  rewrite_functions_with<ClaimNothing>(module, is_one_of<Op::atomic, Op::compare_exchange>, record);
}

}  // namespace kiln::passes
