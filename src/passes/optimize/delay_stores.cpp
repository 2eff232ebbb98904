#include "passes/optimize/delay_stores.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Each keeps its values in registers.
constexpr std::size_t most_delayed = 16;

class Delayer {
 public:
  Delayer(Module& module, const PointerRoots& roots, FunctionId id)
      : module_(module), roots_(roots), id_(id), function_(module.functions[id]) {}

  void reorder(Region& region) {
    std::vector<std::size_t> stores;  // The places of those that may still move.
    for (std::size_t at = 0; at < region.size(); ++at) {
      Instruction& instruction = function_.instructions[region[at]];
      for (Region& inner : instruction.regions) reorder(inner);
      if (is_pure(instruction.op) || reads_fixed_place(module_, function_, instruction)) continue;
      if (!is_buffer_access(instruction)) {
        stores.clear();
      } else if (instruction.op == Op::store) {
        if (stores.size() == most_delayed) stores.erase(stores.begin());
        stores.push_back(at);
      } else {
        move_past_load(region, stores, at);
      }
    }
  }

 private:
  bool is_buffer_access(const Instruction& instruction) const {
    return is_plain_access(instruction) &&
           roots_.space_of(id_, instruction.operands[0]) == Space::buffer;
  }

  MemoryLocation location_of(InstructionId access) const {
    return locate(module_, roots_, id_, function_.instructions[access]);
  }

  /// Takes the stores from the last to the first, until one must stay.
  void move_past_load(Region& region, std::vector<std::size_t>& stores, std::size_t load) const {
    const MemoryLocation loaded = location_of(region[load]);
    const auto place = [&](std::size_t at) {
      return region.begin() + static_cast<std::ptrdiff_t>(at);
    };
    auto store = stores.end();
    while (store != stores.begin() && !may_overlap(location_of(region[store[-1]]), loaded)) {
      --store;
      std::rotate(place(*store), place(*store + 1), place(load + 1));
      *store = load--;
    }
    stores.erase(stores.begin(), store);
  }

  const Module& module_;
  const PointerRoots& roots_;
  FunctionId id_;
  Function& function_;
};

}  // namespace

void delay_stores(Module& module) {
  const PointerRoots roots(module);
  for (const FunctionId id : module.functions.handles()) {
    Delayer(module, roots, id).reorder(module.functions[id].body);
  }
}

}  // namespace kiln::passes
