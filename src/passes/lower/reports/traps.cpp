#include "passes/lower/reports/traps.hpp"

#include <array>
#include <cstddef>

#include "image/launch_abi.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "passes/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using MayTrap = Table<Function, bool>;

/// A fault is a site plus one, and the trap's two operands.
Types fault_types() { return {Type::i32, Type::i64, Type::i64}; }

template <class T>
ShortList<T> joined(ShortList<T> first, const ShortList<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Sends a function's own traps, and the faults that its callees return, to `raise`.
class RaiseFaults : public Rewriter {
 public:
  RaiseFaults(const Function& function, Builder& builder, const MayTrap& may_trap)
      : Rewriter(function, builder), may_trap_(may_trap) {}

 protected:
  virtual void raise(const Values& fault) = 0;

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::trap) {
      Values fault = joined({build.i32(instruction.site().index + 1)}, map(instruction.operands));
      fault.resize(fault_types().size(), build.i64(0));
      raise(fault);
    } else if (instruction.op == Op::call && may_trap_[instruction.callee()]) {
      const Values& results = emit(instruction, mapped(instruction), fault_types()).results;
      const Values fault(results.begin() + std::ssize(instruction.results), results.end());
      build.if_then(build.op(Op::ne, {fault[0], build.i32(0)}), [&] { raise(fault); });
    } else {
      copy(instruction);
    }
  }

 private:
  const MayTrap& may_trap_;
};

class ReturnFaults final : public RaiseFaults {
 public:
  ReturnFaults(const Function& function, Builder& builder, const MayTrap& may_trap)
      : RaiseFaults(function, builder, may_trap) {
    build.function().result_types = joined(source.result_types, fault_types());
  }

 private:
  void raise(const Values& fault) override {
    build.ret(joined(build.zeros(source.result_types), fault));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::ret) return RaiseFaults::rewrite(instruction);
    build.ret(joined(map(instruction.operands), build.zeros(fault_types())));
  }
};

class ExitWithFaults final : public RaiseFaults {
 public:
  ExitWithFaults(const Function& function, Builder& builder, const MayTrap& may_trap,
                 const Instruction& block)
      : RaiseFaults(function, builder, may_trap), block_(block) {}

 private:
  void raise(const Values& fault) override { build.exit(block_, fault); }

  const Instruction& block_;
};

/// The thread's place in the whole launch.
Value global_index(Builder& build, const Module& module, unsigned axis) {
  if (!module.group_size) return build.position(Op::launch_index, axis, Type::i64);
  const Value first = build.op(Op::umul_wide, {build.position(Op::group_index, axis),
                                               build.i32((*module.group_size)[axis])});
  const Value thread = build.position(Op::thread_index, axis);
  return build.op(Op::add, {first, build.convert(Op::zext, Type::i64, thread)});
}

void record_fault(Builder& build, const Module& module, const Values& fault,
                  const HeaderReader& header, VariableId variable) {
  const Value record = header.fault_record(build, variable);
  const auto fill = [&](std::size_t field, unsigned element, Value value) {
    const std::size_t position = field + element * sizeof(std::int64_t);
    build.store(build.offset(record, static_cast<std::int64_t>(position)), value);
  };

  static_assert(offsetof(FaultRecord, site_plus_one) == 0);
  const Value earlier =
      build.op(Op::compare_exchange, {record, build.i32(0), fault[0]}, {.alignment = 4});
  build.if_then(build.op(Op::eq, {earlier, build.i32(0)}), [&] {
    fill(offsetof(FaultRecord, kernel), 0,
         header.field(build, offsetof(LaunchHeader, kernel), Type::i32));
    for (unsigned axis = 0; axis < 3; ++axis) {
      fill(offsetof(FaultRecord, thread), axis, global_index(build, module, axis));
    }
    fill(offsetof(FaultRecord, operands), 0, fault[1]);
    fill(offsetof(FaultRecord, operands), 1, fault[2]);
  });
}

}  // namespace

void lower_traps(Module& module, std::uint32_t header_offset) {
  const MayTrap may_trap = functions_reaching(module, Op::trap);
  if (!may_trap[module.entry]) return;
  for (const FunctionId id : module.functions.handles()) {
    if (may_trap[id] && id != module.entry) {
      rewrite_function<ReturnFaults>(module.functions[id], may_trap);
    }
  }

  const VariableId record = fault_record_variable(module);
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  const Values fault = build.block(fault_types(), [&](const Instruction& block) {
    ExitWithFaults(entry, build, may_trap, block).rewrite_body(result.parameters);
  });
  record_fault(build, module, fault, HeaderReader(module, header_offset), record);
  build.ret();
  entry = std::move(result);
}

}  // namespace kiln::passes
