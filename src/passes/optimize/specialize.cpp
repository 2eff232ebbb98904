#include "passes/optimize/specialize.hpp"

#include <algorithm>

#include "image/launch_abi.hpp"
#include "passes/analysis/thread_memory.hpp"
#include "passes/launch_header.hpp"
#include "passes/optimize/decide_whole_groups.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "passes/rewriter.hpp"
#include "support/format.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class GroupFolder final : public Rewriter {
 public:
  GroupFolder(const Function& entry, Builder& builder, const GroupFacts& group,
              const std::optional<HeaderReader>& header)
      : Rewriter(entry, builder), group_(group), header_(header) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::dynamic_shared_size && header_) {
      bind(instruction.result(),
           header_->field(build, offsetof(LaunchHeader, dynamic_shared_bytes), Type::i32));
    } else if (const auto value = known_result(instruction)) {
      bind(instruction.result(), build.i32(*value));
    } else {
      copy(instruction);
    }
  }

  std::optional<std::uint32_t> known_result(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::group_size: return group_.size[instruction.axis()];
      case Op::warp_size: return group_.warp_size;
      case Op::dynamic_shared_size: return group_.dynamic_shared_bytes;
      case Op::thread_index:
        if (group_.size[instruction.axis()] == 1) return 0;
        return {};
      default: return {};
    }
  }

  const GroupFacts& group_;
  const std::optional<HeaderReader>& header_;
};

void set_size(Module& module, const thread_memory::Part& part, std::uint32_t bytes) {
  if (const FunctionId id = module.find_function(part.size_function)) {
    Builder build(module.functions[id]);
    build.ret({build.i32(bytes)});
  }
  for (Variable& variable : module.variables) {
    if (holds(variable, part)) variable.size = bytes;
  }
}

}  // namespace

void size_thread_memory(Module& module, thread_memory::Sizes sizes) {
  set_size(module, thread_memory::stack, sizes.stack);
  set_size(module, thread_memory::heap, sizes.heap);
}

void fold_group_shape(Module& module, const GroupFacts& group, std::uint32_t arguments_size) {
  module.group_size = group.size;
  for (Variable& variable : module.variables) {
    if (variable.space == Space::shared && variable.size == 0) {
      variable.size = group.dynamic_shared_bytes;
    }
  }
  std::optional<HeaderReader> header;
  if (group.may_ask_for_less) header.emplace(module, arguments_size - sizeof(LaunchHeader));
  rewrite_function<GroupFolder>(module.functions[module.entry], group, header);
}

void record_arguments(Module& module, const Specialization& specialization) {
  VariableId id = module.find_variable(Space::arguments);
  if (!id) id = module.variables.add({"arguments", Space::arguments});
  Variable& arguments = module.variables[id];
  arguments.size = std::max<std::uint64_t>(arguments.size, specialization.arguments_size);
  arguments.alignment = std::max(arguments.alignment, byte_size(Type::ptr));
  arguments.known = specialization.known;

  std::vector<VariableId> buffers;
  for (const ViewFacts& view : specialization.views) {
    while (buffers.size() <= view.buffer) {
      buffers.push_back(module.variables.add({format("buffer{}", buffers.size()), Space::buffer}));
    }
    arguments.views.push_back({view.offset, buffers[view.buffer], view.alignment});
  }
}

void record_known_bytes(Module& module, const std::vector<KnownBytes>& known) {
  std::vector<KnownBytes>& all = module.variables[module.find_variable(Space::arguments)].known;
  all.insert(all.end(), known.begin(), known.end());
}

void specialize(Runner& runner, const Specialization& specialization) {
  runner.run<record_arguments>(specialization);
  runner.run<size_thread_memory>(specialization.thread_memory);
  runner.run<fold_arguments>();
  if (!specialization.group) return;
  runner.run<fold_group_shape>(*specialization.group, specialization.arguments_size);
  runner.run<decide_whole_groups>();
}

}  // namespace kiln::passes
