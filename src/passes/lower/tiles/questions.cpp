#include "passes/lower/tiles/questions.hpp"

#include <algorithm>
#include <vector>

#include "kiln/error.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class Answer final : public Rewriter {
 public:
  Answer(const Function& function, Builder& builder, Op question, Constant answer)
      : Rewriter(function, builder), question_(question), answer_(answer) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != question_) return void(copy(instruction));
    bind(instruction.result(), build.constant(answer_.type, answer_.bits));
  }

  Op question_;
  Constant answer_;
};

template <Op question>
bool answer(Module& module, Constant value) {
  return rewrite_functions_with<Answer>(module, is_one_of<question>, question, value);
}

class PlaceAreas final : public Rewriter {
 public:
  PlaceAreas(const Function& entry, Builder& builder, Module* module)
      : Rewriter(entry, builder), module_(*module) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::allocate_shared) return void(copy(instruction));
    const auto number = [&](std::size_t index) {
      const auto constant = source.constant(instruction.operands[index]);
      if (!constant) {
        throw UnsupportedFeature(
            "the kernel's tiles get their sizes from a launch, so it has no code without one");
      }
      return static_cast<std::uint32_t>(constant->bits);
    };
    const VariableId id = variable_of(number(2));
    Variable& variable = module_.variables[id];
    variable.size = std::max<std::uint64_t>(variable.size, number(0));
    variable.alignment = std::max(variable.alignment, number(1));
    bind(instruction.result(), build.convert(Op::bitcast, Type::i64, build.address(id)));
  }

  VariableId variable_of(std::size_t area) {
    areas_.resize(std::max(areas_.size(), area + 1));
    if (area == 0 || !areas_[area]) areas_[area] = module_.variables.add({"area", Space::shared});
    return areas_[area];
  }

  Module& module_;
  std::vector<VariableId> areas_;
};

}  // namespace

bool name_matrix_unit(Module& module, detail::MatrixUnit unit) {
  return answer<Op::matrix_unit>(module, {Type::i32, static_cast<std::uint64_t>(unit)});
}

bool give_up_on_unknowns(Module& module) {
  return answer<Op::is_known>(module, {Type::boolean, 0});
}

bool place_shared_areas(Module& module) {
  return rewrite_functions_with<PlaceAreas>(module, is_one_of<Op::allocate_shared>, &module);
}

}  // namespace kiln::passes
