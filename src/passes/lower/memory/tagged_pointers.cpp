#include "passes/lower/memory/tagged_pointers.hpp"

#include "image/tagged_pointer.hpp"
#include "passes/lower/memory/pointer_resolver.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class Tags final : public PointerScheme {
 public:
  Type bits_type() const override { return Type::i64; }

  std::uint64_t fixed_start(VariableId variable) const override {
    return tagged_pointer::start_of(std::uint64_t{variable.index} + 1);
  }

  Value buffer_start(Builder& build, Value arguments, VariableId /*buffer*/,
                     std::uint32_t position) const override {
    const Value view = build.offset(arguments, position);
    return without_offset(build, build.load(Type::i64, view, {.space = Space::arguments}));
  }

  Value view_offset(Builder& build, Value bits, Value /*start*/,
                    std::uint32_t /*alignment*/) const override {
    return build.op(Op::bit_and, {bits, build.i64(tagged_pointer::offset_mask)});
  }

  Value points_into(Builder& build, Value bits, const Values& starts,
                    Value /*next*/) const override {
    const Value tag = without_offset(build, bits);
    Value found = build.op(Op::eq, {tag, starts[0]});
    for (std::size_t index = 1; index < starts.size(); ++index) {
      found = build.op(Op::bit_or, {found, build.op(Op::eq, {tag, starts[index]})});
    }
    return found;
  }

 private:
  static Value without_offset(Builder& build, Value bits) {
    return build.op(Op::bit_and, {bits, build.constant(Type::i64, ~tagged_pointer::offset_mask)});
  }
};

}  // namespace

void lower_to_tagged_pointers(Module& module) {
  ensure(module.variables.size() < tagged_pointer::first_buffer_tag, "each variable can get a tag");
  resolve_pointers(module, PointerRoots(module), find_buffer_positions(module), Tags());
}

}  // namespace kiln::passes
