#include "targets/webgl/scatter.hpp"

#include <cstddef>
#include <vector>

#include "passes/analysis/jump_forms.hpp"
#include "passes/rewriter.hpp"
#include "targets/webgl/event_log.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

struct Logging {
  const shader::MemoryLayout& layout;
  const Events& events;
  const EventLog& log;
  VariableId kept;  ///< The bits that a store of part of a word leaves, between its two steps.
};

class LogAccesses final : public passes::Rewriter {
 public:
  LogAccesses(const Function& function, Builder& builder, FunctionId id, const Logging& logging)
      : Rewriter(function, builder), id_(id), logging_(logging), code_(builder), jumps_(function) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const bool may_stop = logging_.log.may_stop();
    if (is_access(instruction.op) && instruction.attributes.space == Space::buffer) {
      instruction.op == Op::load ? rewrite_load(instruction) : rewrite_write(instruction);
    } else if (may_stop && instruction.op == Op::loop) {
      rewrite_loop(instruction);
    } else if (may_stop && instruction.op == Op::unreachable &&
               instruction.id == source.body.back()) {
      build.ret(build.zeros(source.result_types));
    } else {
      copy(instruction);
    }
  }

  std::uint32_t buffer_of(const Instruction& access) const {
    return logging_.layout.places[passes::accessed_variable(source, access)];
  }
  Word index_of(const Instruction& access) {
    return code_.word(map(source.definition(access.operands[0])->operands[1]));
  }

  void rewrite_load(const Instruction& load) {
    const Word word = code_.word(copy(load).result());
    if (!logging_.events.may_see_own_store(id_, load)) return;
    bind(load.result(),
         logging_.log.with_own_stores(code_, buffer_of(load), index_of(load), word).value);
  }

  /// A store of part of a word is a bit_and and then a bit_or. Nothing uses an atomic's result.
  void rewrite_write(const Instruction& write) {
    const auto is = [&](AtomicOp op) { return write.op == Op::atomic && write.atomic_op() == op; };
    if (!write.results.empty()) bind(write.result(), build.i32(0));
    const Word value = code_.word(map(write.operands[1]));
    if (is(AtomicOp::bit_and)) return code_.store(logging_.kept, value);
    const Word mask = is(AtomicOp::bit_or) ? ~code_.load(logging_.kept) | value : code_.number(~0U);
    const Word channel = code_.number(channel_of(buffer_of(write), Events::kind_of(write)));
    logging_.log.record(code_, {channel, index_of(write), value, mask});
  }

  /// A thread that has stopped may go anywhere, so long as it ends. It goes where `break` leads.
  void rewrite_loop(const Instruction& loop) {
    const Instruction& emitted = build.append(mapped(loop), source.types(loop.results));
    bind(loop, emitted);
    bind(loop.results, emitted.results);
    bind(loop.parameters(), emitted.parameters());
    build.in_region(emitted, 0, [&] {
      code_.if_then(logging_.log.has_stopped(code_), [&] {
        const auto [op, construct] = jumps_.after(loop.id);
        Instruction jump{op, {}, map(construct).id.index};
        jump.operands = build.zeros(build.function().types(build.function().receivers(jump)));
        build.append(std::move(jump));
      });
      rewrite_region(loop.regions[0]);
    });
  }

  FunctionId id_;
  const Logging& logging_;
  FragmentBuilder code_;
  passes::JumpForms jumps_;
};

/// The index of the launch's thread with that number. x changes fastest.
Values index_of_thread(const FragmentBuilder& code, Word number, int rank) {
  Values index;
  for (unsigned axis = 0; axis + 1 < static_cast<unsigned>(rank); ++axis) {
    const Word extent = code.draw_parameter(offsetof(ScatterDraw, extent), axis);
    const Word rest = number / extent;
    index.push_back((number - rest * extent).value);
    number = rest;
  }
  index.push_back(number.value);
  return index;
}

void emit_entry(const FragmentBuilder& code, FunctionId kernel, const EventLog& log,
                const Scatter& scatter, int rank) {
  const Word row_start = code.pixel(1) * log_width;
  Word thread = row_start + code.pixel(0);
  Word pass = code.number(0);
  if (scatter.has_many_passes()) {
    const Word texels = code.draw_parameter(offsetof(ScatterDraw, texels_of_pass));
    pass = thread / texels;
    thread = thread - pass * texels;
  }
  log.start_pass(code, pass, thread);
  code.if_then(thread < code.draw_parameter(offsetof(ScatterDraw, threads)), [&] {
    const Word number = thread + code.draw_parameter(offsetof(ScatterDraw, first_thread));
    const Values index = index_of_thread(code, number, rank);
    log.run_thread(code, [&] { code.call_kernel(kernel, index); });
  });
  log.output_slots(code);
}

}  // namespace

void log_stores(Module& module, const shader::MemoryLayout& layout, const Events& events,
                const Plan& plan, int rank) {
  const std::vector<FunctionId> own_functions = module.callees_first(module.entry);
  const EventLog log(module, plan);
  const Logging logging{layout, events, log, add_words(module, "kept")};
  for (const FunctionId id : own_functions) {
    passes::rewrite_function<LogAccesses>(module.functions[id], id, logging);
  }
  take_index_as_parameters(module);
  module.entry = add_function(module, "main", 0, {}, [&](const FragmentBuilder& code) {
    emit_entry(code, module.entry, log, plan.scatter, rank);
  });
}

}  // namespace kiln::webgl
