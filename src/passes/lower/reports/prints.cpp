#include "passes/lower/reports/prints.hpp"

#include <cstddef>

#include "image/launch_abi.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "passes/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using Prints = Table<Function, bool>;

constexpr std::int64_t word = sizeof(std::uint64_t);
static_assert(sizeof(PrintRecord) == word && sizeof(PrintCounts) == word);

class AppendRecords final : public Rewriter {
 public:
  AppendRecords(const Function& function, Builder& builder, const Prints& prints, Value counts,
                Value kernel)
      : Rewriter(function, builder), prints_(prints), counts_(counts), kernel_(kernel) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::print) return append_record(instruction);
    Instruction changed = mapped(instruction);
    if (instruction.op == Op::call && prints_[instruction.callee()]) {
      changed.operands.insert(changed.operands.end(), {counts_, kernel_});
    }
    emit(instruction, std::move(changed));
  }

  void append_record(const Instruction& print) {
    const std::int64_t words = 1 + std::ssize(print.operands);
    const Value start = update(offsetof(PrintCounts, reserved_words), AtomicOp::add, words);
    build.block({}, [&](const Instruction& done) {
      build.if_then(build.op(Op::ule, {start, build.i32(print_buffer_words - words)}), [&] {
        fill_record(print, start);
        build.exit(done);
      });
      update(offsetof(PrintCounts, lost_records), AtomicOp::add, 1);
      // Or the count would wrap in the end, and records would be overwritten.
      update(offsetof(PrintCounts, reserved_words), AtomicOp::umin, print_buffer_words);
      build.exit(done);
    });
  }

  void fill_record(const Instruction& print, Value start) {
    const Value bytes = build.op(Op::umul_wide, {start, build.i32(word)});
    const Value base = build.op(Op::offset, {counts_, bytes});
    const auto fill = [&](std::size_t position, Value value) {
      build.store(build.offset(base, word + static_cast<std::int64_t>(position)), value);
    };
    fill(offsetof(PrintRecord, site_plus_one), build.i32(print.site().index + 1));
    fill(offsetof(PrintRecord, kernel), kernel_);
    for (std::size_t index = 0; index < print.operands.size(); ++index) {
      fill(word * (1 + index), map(print.operands[index]));
    }
  }

  Value update(std::int64_t field, AtomicOp op, std::int64_t operand) {
    const Instruction atomic{Op::atomic,
                             {build.offset(counts_, field), build.i32(operand)},
                             static_cast<std::uint32_t>(op),
                             {.alignment = 4}};
    return build.append(atomic, {Type::i32}).result();
  }

  const Prints& prints_;
  Value counts_;
  Value kernel_;
};

}  // namespace

void lower_prints(Module& module, std::uint32_t header_offset) {
  const Prints prints = functions_reaching(module, Op::print);
  if (!prints[module.entry]) return;
  const VariableId variable = fault_record_variable(module);
  const HeaderReader header(module, header_offset);
  for (const FunctionId id : module.functions.handles()) {
    if (!prints[id]) continue;
    Function& function = module.functions[id];
    Function result = declaration_like(function);
    const Values parameters = result.parameters;
    Builder build(result);
    const bool is_entry = id == module.entry;
    const Value counts =
        is_entry ? build.offset(header.fault_record(build, variable), sizeof(FaultRecord))
                 : result.add_parameter(Type::ptr);
    const Value kernel = is_entry ? header.field(build, offsetof(LaunchHeader, kernel), Type::i32)
                                  : result.add_parameter(Type::i32);
    AppendRecords(function, build, prints, counts, kernel).rewrite_body(parameters);
    function = std::move(result);
  }
}

}  // namespace kiln::passes
