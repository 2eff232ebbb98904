#include "passes/optimize/hoist_uniform_work.hpp"

#include "passes/analysis/uniform_work.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions. Less is left to the compiler that follows, which knows its registers.
constexpr std::uint64_t least_work = 16;

class Hoister final : public Rewriter {
 public:
  Hoister(const Function& entry, Builder& builder, const UniformWork& work)
      : Rewriter(entry, builder), work_(work) {
    for (const InstructionId id : work.parts()) copy(entry.instructions[id]);
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (!work_.has(instruction)) copy(instruction);
  }

  const UniformWork& work_;
};

}  // namespace

bool hoist_uniform_work(Module& module) {
  Function& entry = module.functions[module.entry];
  const UniformWork work(module, entry);
  if (work.size() < least_work) return false;
  rewrite_function<Hoister>(entry, work);
  return true;
}

}  // namespace kiln::passes
