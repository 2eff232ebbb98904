#include "targets/webgl/events.hpp"

#include <algorithm>
#include <cstddef>

#include "support/internal_error.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

bool reaches_buffer(const Instruction& instruction) {
  return is_access(instruction.op) && instruction.attributes.space == Space::buffer;
}

bool is_atomic(const Instruction& access, AtomicOp op) {
  return access.op == Op::atomic && access.atomic_op() == op;
}

}  // namespace

Events::Events(const Module& module, const shader::MemoryLayout& layout,
               std::uint32_t header_offset)
    : module_(module), header_offset_(header_offset), layout_(layout), order_(module) {}

EventKind Events::kind_of(const Instruction& access) {
  if (access.op == Op::store) return EventKind::store;
  switch (access.op == Op::atomic ? access.atomic_op() : AtomicOp::exchange) {
    case AtomicOp::bit_and:
    case AtomicOp::bit_or: return EventKind::store;
    case AtomicOp::add: return EventKind::add;
    case AtomicOp::umin: return EventKind::umin;
    case AtomicOp::umax: return EventKind::umax;
    case AtomicOp::smin: return EventKind::smin;
    case AtomicOp::smax: return EventKind::smax;
    default: throw InternalError("WebGL has no such atomic operation");
  }
}

bool Events::may_see_own_store(FunctionId function, const Instruction& load) const {
  const VariableId buffer = passes::accessed_variable(module_.functions[function], load);
  return function == module_.entry ? order_.may_be_written_before(buffer, load.id)
                                   : layout_.uses[buffer].is_written;
}

Scatter Events::plan(const Target& target) const {
  Scatter scatter;
  Table<Function, Count> counts(module_.functions);
  for (const FunctionId id : module_.callees_first(module_.entry)) {
    const Function& function = module_.functions[id];
    counts[id] = most_events(id, function.body, counts);
    function.walk([&](const Instruction& access) {
      if (!reaches_buffer(access)) return;
      if (access.op == Op::load) {
        scatter.reads_own_stores |= may_see_own_store(id, access);
      } else {
        note_channel(scatter, layout_.places[passes::accessed_variable(function, access)], access);
      }
    });
  }
  // The most that a thread could store may be far more than any does, and a query will tell.
  const Count count = std::max<Count>(counts[module_.entry], 1);
  const bool is_few = count <= Count{4} * target.outputs;
  scatter.is_open_ended = !is_few || scatter.reports;
  scatter.slots = target.outputs;
  if (!is_few) return scatter;
  // Each slot costs a point, even if it is empty. Only a report fills the one to spare.
  const auto room = static_cast<std::uint32_t>(count) + (scatter.reports ? 1 : 0);
  scatter.slots = std::min(target.outputs, room);
  scatter.passes = (room - 1) / scatter.slots + 1;
  return scatter;
}

bool Events::is_for_reports(std::uint32_t buffer) const {
  return layout_.plan.buffers[buffer].pointers.front() ==
         header_offset_ + offsetof(LaunchHeader, fault_record);
}

void Events::note_channel(Scatter& scatter, std::uint32_t buffer, const Instruction& access) const {
  if (is_for_reports(buffer)) {
    scatter.reports = buffer;
    return;
  }
  const EventKind kind = kind_of(access);
  auto channel = std::ranges::find_if(scatter.channels, [&](const Scatter::Channel& known) {
    return known.buffer == buffer && known.kind == kind;
  });
  if (channel == scatter.channels.end()) channel = scatter.channels.insert(channel, {buffer, kind});
  channel->has_masks |= is_atomic(access, AtomicOp::bit_or);
}

bool Events::is_event(FunctionId function, const Instruction& access) const {
  if (!reaches_buffer(access) || is_atomic(access, AtomicOp::bit_and)) return false;
  if (access.op == Op::load) return may_see_own_store(function, access);
  const VariableId buffer = passes::accessed_variable(module_.functions[function], access);
  return !is_for_reports(layout_.places[buffer]);
}

Events::Count Events::most_events(FunctionId function, const Region& region,
                                  const Table<Function, Count>& of_callees) const {
  Count total = 0;
  for (const InstructionId id : region) {
    const Instruction& instruction = module_.functions[function].instructions[id];
    Count count = instruction.op == Op::call ? of_callees[instruction.callee()]
                                             : static_cast<Count>(is_event(function, instruction));
    for (const Region& inner : instruction.regions) {
      count = std::max(count, most_events(function, inner, of_callees));
    }
    if (instruction.op == Op::loop && count > 0) return unbounded;
    total = std::min(total + count, unbounded);
  }
  return total;
}

}  // namespace kiln::webgl
