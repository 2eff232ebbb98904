#include "passes/optimize/widen_loads.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr unsigned word_bytes = 4;

bool is_narrow_load(const Instruction& instruction) {
  return instruction.op == Op::load && instruction.attributes.width != 0 &&
         is_plain_access(instruction);
}

/// Where a narrow load lies in a word.
struct Part {
  SplitPointer word;
  unsigned first_byte;

  Part(const Function& function, const Instruction& load)
      : word(split_pointer(function, load.operands[0])),
        first_byte(static_cast<unsigned>(word.offset) % word_bytes) {
    word.offset -= first_byte;
  }
};

std::vector<InstructionId> choose_loads(const Module& module, const PointerRoots& roots,
                                        FunctionId id) {
  const Function& function = module.functions[id];
  const auto known = find_known_bits(module, function);
  std::map<std::pair<Value, std::int64_t>, std::uint64_t> bytes_taken;
  std::vector<InstructionId> loads;
  const auto bytes_of = [](const Part& part, const Instruction& load) {
    return low_bits(load.attributes.width) << part.first_byte;
  };
  function.walk([&](const Instruction& load) {
    if (!is_narrow_load(load) || roots.space_of(id, load.operands[0]) != Space::buffer) return;
    const Part part(function, load);
    if (known[part.word.base].alignment() < word_bytes) return;
    if (part.first_byte + load.attributes.width > word_bytes) return;
    bytes_taken[{part.word.base, part.word.offset}] |= bytes_of(part, load);
    loads.push_back(load.id);
  });
  std::erase_if(loads, [&](InstructionId load_id) {
    const Instruction& load = function.instructions[load_id];
    const Part part(function, load);
    const std::uint64_t taken = bytes_taken[{part.word.base, part.word.offset}];
    // Bytes that the thread leaves alone may be another's to write.
    return load.attributes.read_only ? taken == bytes_of(part, load)
                                     : taken != low_bits(word_bytes);
  });
  return loads;
}

class Widener final : public Rewriter {
 public:
  Widener(const Function& function, Builder& builder, const std::vector<InstructionId>& loads)
      : Rewriter(function, builder), is_chosen_(function.instructions) {
    for (const InstructionId load : loads) is_chosen_[load] = true;
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (!is_chosen_[instruction.id]) return void(copy(instruction));
    const Part part(source, instruction);
    Attributes attributes = instruction.attributes;
    const unsigned bits = 8 * std::exchange(attributes.width, 0);
    attributes.alignment = word_bytes;
    const Value word =
        build.load(Type::i32, build.offset(map(part.word.base), part.word.offset), attributes);
    const Value shifted = build.op(Op::lshr, {word, build.i32(8 * part.first_byte)});
    bind(instruction.result(),
         build.op(Op::bit_and, {shifted, build.constant(Type::i32, low_bits(bits))}));
  }

  Table<Instruction, bool> is_chosen_;
};

bool has_narrow_load(const Function& function) {
  bool found = false;
  function.walk([&](const Instruction& instruction) { found |= is_narrow_load(instruction); });
  return found;
}

}  // namespace

bool widen_loads(Module& module) {
  if (std::ranges::none_of(module.functions, has_narrow_load)) return false;
  const PointerRoots roots(module);
  bool changed = false;
  for (const FunctionId id : module.functions.handles()) {
    const std::vector<InstructionId> loads = choose_loads(module, roots, id);
    if (loads.empty()) continue;
    rewrite_function<Widener>(module.functions[id], loads);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
