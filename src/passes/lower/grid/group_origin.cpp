#include "passes/lower/grid/group_origin.hpp"

#include "passes/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class CountFromOrigin final : public Rewriter {
 public:
  CountFromOrigin(const Function& entry, Builder& builder, const HeaderReader& header)
      : Rewriter(entry, builder), header_(header) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const unsigned axis = instruction.axis();
    if (instruction.op == Op::group_index && axis > 0) {
      const Value origin = header_.origin(build, axis, Type::i32);
      bind(instruction.result(),
           build.op(Op::add, {build.position(Op::group_index, axis), origin}));
    } else if (instruction.op == Op::group_count && axis > 0) {
      bind(instruction.result(), header_.extent(build, axis, Type::i32));
    } else {
      copy(instruction);
    }
  }

  const HeaderReader& header_;
};

}  // namespace

void count_groups_from_origin(Module& module, std::uint32_t header_offset) {
  const HeaderReader header(module, header_offset);
  rewrite_functions_with<CountFromOrigin>(module, is_one_of<Op::group_index, Op::group_count>,
                                          header);
}

}  // namespace kiln::passes
