#include "passes/lower/cooperation/continuation.hpp"

#include <algorithm>

#include "passes/group_shape.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

Type in_memory(Type type) { return type == Type::boolean ? Type::i32 : type; }

}  // namespace

Slots::Slots(Module& module, std::span<const Wait> waits) : module_(module) {
  for (const Wait& wait : waits) {
    for (const Value value : wait.saved) saved_at_[value].insert(wait.instruction->id);
  }
}

void Slots::add(Value value, std::uint32_t copies) {
  if (places_.contains(value)) return;
  const Type type = module_.functions[module_.entry].type(value);
  const Barriers& needed = saved_at_.at(value);
  // Pointers that shared a slot would each seem to point wherever the other does.
  const auto is_free = [&](const Slot& slot) {
    return slot.type == type && slot.copies == copies && type != Type::ptr &&
           std::ranges::none_of(needed,
                                [&](InstructionId id) { return slot.taken_at.contains(id); });
  };
  const auto place =
      static_cast<std::size_t>(std::ranges::find_if(slots_, is_free) - slots_.begin());
  if (place == slots_.size()) {
    const std::uint32_t bytes = byte_size(in_memory(type));
    const Variable variable{"saved" + std::to_string(place), Space::local,
                            std::uint64_t{bytes} * copies, bytes};
    slots_.push_back({module_.variables.add(variable), type, copies});
  }
  slots_[place].taken_at.insert(needed.begin(), needed.end());
  places_[value] = place;
}

Value Slots::load(Builder& build, Value value, Value thread) const {
  const Slot& slot = slot_of(value);
  const Value loaded = build.load(in_memory(slot.type), address(build, slot, thread));
  return slot.type == Type::boolean ? build.op(Op::ne, {loaded, build.i32(0)}) : loaded;
}

void Slots::store(Builder& build, Value value, Value thread, Value contents) const {
  const Slot& slot = slot_of(value);
  if (slot.type == Type::boolean) contents = build.select(contents, build.i32(1), build.i32(0));
  build.store(address(build, slot, thread), contents);
}

Value Slots::address(Builder& build, const Slot& slot, Value thread) {
  if (slot.copies == 1) return build.address(slot.variable);
  return item_address(build, slot.variable, thread, byte_size(in_memory(slot.type)));
}

Continuation::Continuation(const Function& entry, Builder& builder, std::span<const Wait> waits,
                           const Slots& slots)
    : Rewriter(entry, builder), waits_(waits), slots_(slots) {
  for (const Wait& wait : waits) wait_indices_.emplace(wait.instruction->id, &wait - waits.data());
}

void Continuation::start(Value thread, Restored restored) {
  thread_ = thread;
  restored_ = std::move(restored);
  recomputed_.clear();
  left_.clear();
}

Value Continuation::until_stop(auto&& emit_code) {
  return build.block({Type::i32}, [&](const Instruction& block) {
    stop_ = &block;
    emit_code();
  })[0];
}

Value Continuation::from_start(Value thread) {
  start(thread, {});
  return until_stop([&] { rewrite_region(source.body); });
}

Value Continuation::from(const Wait& wait, Value thread, Restored restored) {
  start(thread, std::move(restored));
  for (const Value value : wait.saved) {
    Value& contents = restored_[value];
    if (!contents) contents = slots_.load(build, value, thread_);
    bind(value, contents);
  }
  for (const Value value : wait.recomputed) recompute(value);
  return until_stop([&] { finish_region(wait.path); });
}

void Continuation::recompute(Value value) {
  if (source.constant(value) || !recomputed_.insert(value).second) return;
  const Instruction& definition = *source.definition(value);
  for (const Value operand : definition.operands) recompute(operand);
  rewrite(definition);
}

/// Emits what follows the wait in the region where `path` starts.
void Continuation::finish_region(std::span<const Wait::Step> path) {
  const auto [region, index] = path.front();
  if (path.size() > 1) finish_construct(source.instructions[(*region)[index]], path.subspan(1));
  for (std::size_t next = index + 1; next < region->size() && !build.terminated(); ++next) {
    rewrite(source.instructions[(*region)[next]]);
  }
}

void Continuation::finish_construct(const Instruction& construct,
                                    std::span<const Wait::Step> path) {
  const Instruction& block = build.append({Op::block}, source.types(construct.results));
  bind(construct, block);
  build.in_region(block, 0, [&] {
    construct.op == Op::loop ? finish_loop(construct, path, block) : finish_region(path);
  });
  bind(construct.results, block.results);
  end_unless_left(block);
}

/// The rest of this iteration, and then the whole loop for the iterations to come.
void Continuation::finish_loop(const Instruction& loop, std::span<const Wait::Step> path,
                               const Instruction& block) {
  const Instruction& iteration = build.append({Op::block}, source.types(loop.parameters()));
  broken_iterations_[loop.id] = &iteration;
  build.in_region(iteration, 0, [&] { finish_region(path); });
  broken_iterations_.erase(loop.id);
  end_unless_left(iteration);
  if (build.terminated()) return;
  end_unless_left(emit(loop, {Op::loop, iteration.results, 0, loop.attributes}));
  if (!build.terminated()) leave(block, map(loop.results));
}

void Continuation::rewrite(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::barrier:
    case Op::warp_barrier: return stop_at(instruction);
    case Op::ret: return leave(*stop_, {build.i32(0)});
    case Op::exit: return leave(map(instruction.target()), map(instruction.operands));
    default: break;
  }
  if (instruction.op == Op::repeat && broken_iterations_.contains(instruction.target())) {
    return leave(*broken_iterations_[instruction.target()], map(instruction.operands));
  }
  const Instruction& emitted = copy(instruction);
  if (is_construct(emitted.op)) end_unless_left(emitted);
}

void Continuation::stop_at(const Instruction& instruction) {
  const std::size_t index = wait_indices_.at(instruction.id);
  for (const Value value : waits_[index].saved) {
    const auto restored = restored_.find(value);
    const bool is_still_there = restored != restored_.end() && restored->second == map(value);
    if (!is_still_there) slots_.store(build, value, thread_, map(value));
  }
  leave(*stop_, {build.i32(static_cast<std::int64_t>(index) + 1)});
}

void Continuation::leave(const Instruction& construct, Values results) {
  left_.insert(construct.id);
  build.exit(construct, std::move(results));
}

/// Keeps the code that only a later continuation can reach out of this one.
void Continuation::end_unless_left(const Instruction& construct) {
  if (!left_.contains(construct.id)) build.append({Op::unreachable});
}

}  // namespace kiln::passes
