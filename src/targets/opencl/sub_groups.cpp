#include "targets/opencl/sub_groups.hpp"

#include "passes/analysis/features.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/group_shape.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::opencl {

using namespace ir;

namespace {

/// To PoCL each sub-group operation is a barrier, and the time that it takes to compile grows
/// exponentially with the constructs that hold one.
constexpr int most_constructs_on_cpu = 4;

/// Whether threads meet in the region. Adds the constructs in which they do to `count`.
bool count_constructs_with_meetings(const Function& function, const Region& region, int& count) {
  bool found = false;
  for (const InstructionId id : region) {
    const Instruction& instruction = function.instructions[id];
    bool holds_one = false;
    for (const Region& inner : instruction.regions) {
      holds_one |= count_constructs_with_meetings(function, inner, count);
    }
    if (holds_one) ++count;
    found |= holds_one || passes::is_meeting(instruction.op);
  }
  return found;
}

bool has_few_constructs_with_meetings(const Function& entry) {
  int count = 0;
  count_constructs_with_meetings(entry, entry.body, count);
  return count <= most_constructs_on_cpu;
}

bool all_reach_barriers(const Module& module) {
  const passes::Uniformity uniformity(module);
  return !module.functions[module.entry].contains([&](const Instruction& each) {
    return (each.op == Op::barrier || each.op == Op::barrier_count) &&
           uniformity.reach(each.id) != passes::Reach::all;
  });
}

}  // namespace

bool suits_sub_groups(const Module& module, const Target& target) {
  if (!passes::find_features(module).warps) return false;
  if (target.has_ptx_warps) return all_reach_barriers(module);
  if (target.sub_group_size == 0) return false;
  if (target.is_cpu && !has_few_constructs_with_meetings(module.functions[module.entry])) {
    return false;
  }
  return passes::subgroups_stay_whole(module, target.sub_group_size);
}

bool uses_sub_groups(const Module& module, const Target& target) {
  return !target.is_nvidia &&
         (passes::find_features(module).warps || module.functions[module.entry].contains(Op::lane));
}

std::string spell_thread_index_by_sub_group(const Module& module, unsigned axis,
                                            const Target& target) {
  if (!module.group_size) throw InternalError("only a launch of groups has warps");
  const passes::GroupShape& shape = *module.group_size;
  std::uint32_t stride = 1;
  for (unsigned faster = 0; faster < axis; ++faster) stride *= shape.at(faster);
  return format("(get_sub_group_id() * {}U + get_sub_group_local_id()) / {}U % {}U",
                target.sub_group_size, stride, shape.at(axis));
}

}  // namespace kiln::opencl
