#include "passes/lower/tiles/assembly.hpp"

#include "passes/rewriter.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class LowerAssembly final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::assembly) return void(copy(instruction));
    const std::uint32_t count = number(instruction.operands[1]);
    const std::uint32_t bytes = number(instruction.operands[2]);
    const Type float_type = bytes == 8 ? Type::f64 : Type::f32;
    const Type type = number(instruction.operands[3]) != 0 ? float_type : integer_like(float_type);
    const Attributes access{.alignment = bytes};

    Values places;
    Values operands;
    for (std::int64_t index = 0; index < count; ++index) {
      places.push_back(build.offset(map(instruction.operands[0]), index * bytes));
      operands.push_back(build.append({Op::load, {places.back()}, 0, access}, {type}).result());
    }
    for (std::size_t index = 4; index < instruction.operands.size(); ++index) {
      operands.push_back(map(instruction.operands[index]));
    }
    const Values results =
        build.append({Op::ptx, operands, instruction.immediate}, Types(count, type)).results;
    for (std::size_t index = 0; index < count; ++index) {
      build.append({Op::store, {places[index], results[index]}, 0, access});
    }
  }

  std::uint32_t number(Value value) const {
    const auto constant = source.constant(value);
    ensure(constant.has_value(), "the size of an assembly's list is a constant");
    return static_cast<std::uint32_t>(constant.value_or(Constant{}).bits);
  }
};

}  // namespace

bool lower_assembly(Module& module) {
  return rewrite_functions_with<LowerAssembly>(module, is_one_of<Op::assembly>);
}

}  // namespace kiln::passes
