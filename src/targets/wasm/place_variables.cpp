#include "targets/wasm/place_variables.hpp"

#include <algorithm>
#include <cstring>

#include "image/launch_abi.hpp"
#include "passes/analysis/named_variables.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::wasm {
namespace {

using namespace ir;

using Offsets = Table<Variable, std::uint64_t>;

void add_to_word(std::string& bytes, std::uint64_t position, std::uint64_t addend) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[position], sizeof word);
  word += addend;
  std::memcpy(&bytes[position], &word, sizeof word);
}

/// The first offset from `end` on where the variable can start.
std::uint64_t next_place(Layout& layout, const Variable& variable, std::uint64_t end) {
  layout.alignment = std::max(layout.alignment, variable.alignment);
  return round_up<std::uint64_t>(end, variable.alignment);
}

void place_data(const Module& module, Layout& layout, Offsets& offsets) {
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    if (variable.space == Space::arguments) offsets[id] = next_place(layout, variable, 0);
    if (variable.space != Space::constant) continue;
    offsets[id] = next_place(layout, variable, layout.data.size());
    layout.data.resize(offsets[id]);
    layout.data += variable.bytes;
  }
  for (const VariableId id : module.variables.handles()) {
    for (const auto& [position, target] : module.variables[id].relocations) {
      layout.pointers.push_back(offsets[id] + position);
      add_to_word(layout.data, layout.pointers.back(), offsets[target]);
    }
  }
}

/// A function's frame lies above those of all that it calls. Returns where it ends.
std::uint64_t place_frame(const Module& module, const Function& function,
                          const Table<Function, std::uint64_t>& frame_ends, Layout& layout,
                          Offsets& offsets) {
  std::uint64_t end = 0;
  function.walk([&](const Instruction& instruction) {
    if (instruction.op == Op::call) end = std::max(end, frame_ends[instruction.callee()]);
  });
  for (const VariableId id : passes::named_variables(module, function, Space::local)) {
    offsets[id] = next_place(layout, module.variables[id], end);
    end = offsets[id] + module.variables[id].size;
  }
  return end;
}

class AddressesFromBases final : public passes::Rewriter {
 public:
  AddressesFromBases(const Function& function, Builder& builder, const Module& module,
                     const Offsets& offsets, const Table<Function, bool>& takes_bases)
      : Rewriter(function, builder),
        module_(module),
        offsets_(offsets),
        takes_bases_(takes_bases),
        data_(builder.function().add_parameter(Type::ptr)),
        stack_(builder.function().add_parameter(Type::ptr)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::address) {
      const VariableId id = instruction.variable();
      const Value base = module_.variables[id].space == Space::local ? stack_ : data_;
      return bind(instruction.result(),
                  build.offset(base, static_cast<std::int64_t>(offsets_[id])));
    }
    Instruction changed = mapped(instruction);
    if (instruction.op == Op::call && takes_bases_[instruction.callee()]) {
      changed.operands.insert(changed.operands.end(), {data_, stack_});
    }
    emit(instruction, std::move(changed));
  }

  const Module& module_;
  const Offsets& offsets_;
  const Table<Function, bool>& takes_bases_;
  Value data_;
  Value stack_;
};

}  // namespace

std::string Layout::data_at(std::uint32_t address) const {
  std::string bytes = data;
  for (const std::uint32_t position : pointers) add_to_word(bytes, position, address);
  return bytes;
}

Layout place_variables(Module& module, std::uint32_t header_offset) {
  Layout layout;
  layout.data.resize(header_offset + sizeof(LaunchHeader));
  Offsets offsets(module.variables);
  place_data(module, layout, offsets);

  Table<Function, bool> takes_bases = passes::functions_reaching(module, Op::address);
  takes_bases[module.entry] = true;
  Table<Function, std::uint64_t> frame_ends(module.functions);
  for (const FunctionId id : module.callees_first()) {
    if (!takes_bases[id]) continue;
    Function& function = module.functions[id];
    frame_ends[id] = place_frame(module, function, frame_ends, layout, offsets);
    passes::rewrite_function<AddressesFromBases>(function, module, offsets, takes_bases);
  }
  layout.stack_bytes = frame_ends[module.entry];
  return layout;
}

}  // namespace kiln::wasm
