#include "targets/wasm/locals.hpp"

#include <algorithm>

#include "support/internal_error.hpp"
#include "targets/wasm/spelling.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

using namespace ir;

namespace {

Value narrow_offset(const Function& function, const Instruction& offset) {
  const Instruction* extension = function.definition(offset.operands[1], Op::sext);
  ensure(extension != nullptr, "offsets are narrowed");
  return extension->operands[0];
}

}  // namespace

Place place_of(const Function& function, const Instruction& access) {
  const Instruction* step = function.definition(access.operands[0], Op::offset);
  const auto bytes = step ? function.constant(narrow_offset(function, *step)) : std::nullopt;
  if (!bytes || bytes->bits > lowest_address) return {access.operands[0], 0};
  return {step->operands[0], static_cast<std::uint32_t>(bytes->bits)};
}

Values inputs_of(const Function& function, const Instruction& instruction) {
  Values inputs = instruction.operands;
  const bool moves_lanes = is_lanes_access(instruction.op);
  if (moves_lanes || is_access(instruction.op)) inputs[0] = place_of(function, instruction).base;
  if (moves_lanes) inputs.erase(inputs.begin() + 1);
  if (instruction.op == Op::offset) inputs[1] = narrow_offset(function, instruction);
  return inputs;
}

/// A value dies after the last instruction that reads it, or after the outermost loop around that
/// one which it was defined outside of.
class Locals::Allocator {
 public:
  explicit Allocator(Locals& locals)
      : locals_(locals),
        function_(locals.function_),
        loop_depths_(function_.values),
        last_readers_(function_.values) {}

  void run() {
    find_last_readers(function_.body);
    take(function_.parameters);
    allocate(function_.body);
  }

 private:
  void find_last_readers(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (!locals_.is_needed(instruction)) continue;
      define(instruction.results, id);
      for (const Value input : inputs_of(function_, instruction)) {
        const std::size_t depth = loop_depths_[input];
        last_readers_[input] = depth < loops_.size() ? loops_[depth] : id;
      }
      const bool is_loop = instruction.op == Op::loop;
      define(instruction.parameters(), id);  // As if outside the loop: any `repeat` may set them.
      if (is_loop) loops_.push_back(id);
      for (const Region& inner : instruction.regions) find_last_readers(inner);
      if (is_loop) loops_.pop_back();
    }
  }

  void define(const Values& values, InstructionId definition) {
    for (const Value value : values) {
      loop_depths_[value] = loops_.size();
      last_readers_[value] = definition;
    }
  }

  void allocate(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (!locals_.is_needed(instruction)) continue;
      take(instruction.results);
      take(instruction.parameters());
      for (const Region& inner : instruction.regions) allocate(inner);
      free_.insert(free_.end(), dying_[id].begin(), dying_[id].end());
    }
  }

  void take(const Values& values) {
    for (const Value value : values) {
      const Type type = function_.type(value);
      for (unsigned part = 0; part < parts_of(type); ++part) {
        const std::uint32_t index = take(type_name(type));
        locals_.indices_[value][part] = index;
        if (last_readers_[value]) dying_[last_readers_[value]].push_back(index);
      }
    }
  }

  std::uint32_t take(std::string_view type) {
    std::vector<std::string_view>& types = locals_.types_;
    const auto found = std::ranges::find(free_, type, [&](std::uint32_t i) { return types[i]; });
    if (found == free_.end()) {
      types.push_back(type);
      return types.size() - 1;
    }
    const std::uint32_t index = std::exchange(*found, free_.back());
    free_.pop_back();
    return index;
  }

  Locals& locals_;
  const Function& function_;
  Table<ValueInfo, std::size_t> loop_depths_;
  Table<ValueInfo, InstructionId> last_readers_;
  Table<Instruction, std::vector<std::uint32_t>> dying_{function_.instructions};
  std::vector<InstructionId> loops_;
  std::vector<std::uint32_t> free_;
};

Locals::Locals(const Function& function)
    : function_(function), is_read_(function.values), indices_(function.values) {
  find_needed(function.body);
  Allocator(*this).run();
}

bool Locals::is_needed(const Instruction& instruction) const {
  return !is_pure(instruction.op) || is_read_[instruction.result()];
}

void Locals::find_needed(const Region& region) {
  for (std::size_t left = region.size(); left > 0; --left) {
    const Instruction& instruction = function_.instructions[region[left - 1]];
    if (!is_needed(instruction)) continue;
    for (const Value input : inputs_of(function_, instruction)) is_read_[input] = true;
    for (const Region& inner : instruction.regions) find_needed(inner);
  }
}

}  // namespace kiln::wasm
