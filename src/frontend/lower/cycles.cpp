#include "frontend/lower/cycles.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <map>

#include "frontend/common/markers.hpp"
#include "frontend/optimize/exclusive_calls.hpp"
#include "frontend/optimize/llvm_passes.hpp"
#include "frontend/rules/rules.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr StringLiteral loop_attribute = "kiln.cycle";

/// A value that must last through a call, and its place in the frame.
struct Saved {
  WeakTrackingVH value;
  std::uint64_t offset = 0;
};

struct InnerCall {
  CallInst* call;
  BasicBlock* after;
  std::vector<Saved> saved{};
};

/// Its frame has the piece to return to, then its variables, and then what one call saves.
struct Member {
  std::uint32_t piece = 0;
  std::uint64_t frame_size = sizeof(std::uint32_t);
  std::vector<std::pair<AllocaInst*, std::uint64_t>> variables{};
  std::vector<InnerCall> calls{};
  std::vector<ReturnInst*> returns{};
};

/// Those at whose start the value may still be needed.
SmallPtrSet<BasicBlock*, 16> blocks_needing(Instruction& value) {
  SmallVector<BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    const auto* phi = dyn_cast<PHINode>(user);
    pending.push_back(phi ? phi->getIncomingBlock(use) : user->getParent());
  }
  SmallPtrSet<BasicBlock*, 16> found;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (block != value.getParent() && found.insert(block).second) {
      append_range(pending, predecessors(block));
    }
  }
  return found;
}

/// The address of a member is cheaper to work out again than to save.
void sink_fixed_offsets(Function& function) {
  for_each<GetElementPtrInst>(function, [](GetElementPtrInst& step) {
    if (!step.hasAllConstantIndices()) return;
    for (Use& use : make_early_inc_range(step.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<PHINode>(user)) continue;
      Instruction* copy = step.clone();
      copy->insertBefore(user->getIterator());
      use.set(copy);
    }
    if (step.use_empty()) step.eraseFromParent();
  });
}

SmallVector<CallInst*> direct_calls(Function& function) {
  SmallVector<CallInst*> calls;
  for (const Use& use : function.uses()) {
    auto* call = dyn_cast<CallInst>(use.getUser());
    if (call && call->isCallee(&use) && call->getCalledFunction()) calls.push_back(call);
  }
  return calls;
}

SmallVector<Type*> results_of(const Function& function) {
  if (function.getReturnType()->isVoidTy()) return {};
  return {function.getReturnType()};
}

class LoopMaker {
 public:
  LoopMaker(const Cycle& cycle, const Stack& stack)
      : stack_(stack), data_(cycle.front()->getDataLayout()), build_(cycle.front()->getContext()) {
    for (const auto [index, function] : enumerate(cycle)) {
      members_[function] = {.piece = static_cast<std::uint32_t>(index + 1)};
    }
  }

  void run() {
    start_function();
    for (auto& [function, member] : members_) redirect_calls(*function, member);
    for (auto& [function, member] : members_) take_body(*function, member);
    for (auto& [function, member] : members_) {
      member.frame_size = alignTo(member.frame_size, alignment_);
      frame_size_of(*function)->replaceAllUsesWith(build_.getInt32(member.frame_size));
    }
    for (auto& [function, member] : members_) place_variables(member);
    tell_others_of_top();
    for (auto& [function, member] : members_) {
      for (InnerCall& inner : member.calls) lower_call(member, inner);
      for (ReturnInst* ret : member.returns) lower_return(member, *ret);
    }
    connect_restored_values();
    finish_function();
    join_loop_entries(*loop_);  // A call in a loop now returns to its middle.
    for (auto& [function, member] : members_) function->deleteBody();
  }

 private:
  /// The loop's values serve all signatures. These are the positions for one.
  SmallVector<unsigned> positions_for(ArrayRef<Type*> types) {
    SmallVector<unsigned> positions;
    for (Type* type : types) {
      unsigned position = 0;
      while (position < types_.size() &&
             (types_[position] != type || is_contained(positions, position))) {
        ++position;
      }
      if (position == types_.size()) types_.push_back(type);
      positions.push_back(position);
    }
    return positions;
  }

  /// All the loop's values, of which those that are not given do not matter.
  SmallVector<Value*> spread(ArrayRef<Value*> given) {
    SmallVector<Value*> all(map_range(types_, PoisonValue::get));
    const SmallVector<Type*> types(map_range(given, std::mem_fn(&Value::getType)));
    for (const auto [position, value] : zip(positions_for(types), given)) all[position] = value;
    return all;
  }

  /// It takes the first piece, the size of its frame and the values, and returns the values.
  void start_function() {
    for (const auto& [function, member] : members_) {
      positions_for(function->getFunctionType()->params());
      positions_for(results_of(*function));
    }
    Function& first = *members_.front().first;
    SmallVector<Type*> parameters{build_.getInt32Ty(), build_.getInt32Ty()};
    append_range(parameters, types_);
    Type* results = StructType::get(first.getContext(), types_);
    loop_ = Function::Create(FunctionType::get(results, parameters, false),
                             GlobalValue::InternalLinkage, "", first.getParent());
    loop_->addFnAttr(first.getFnAttribute(name_attribute));
    loop_->addFnAttr(loop_attribute);
    loop_->setDoesNotThrow();
    first_location_ = first.getEntryBlock().getTerminator()->getDebugLoc();

    entry_ = add_block();
    header_ = add_block();
    latch_ = add_block();
    exit_ = add_block();
    build_.SetInsertPoint(latch_);
    for (Type* type : parameters) next_.push_back(build_.CreatePHI(type, 0));
    // With the test in the switch, ptxas would not have a warp wait for all its threads here.
    build_.CreateCondBr(build_.CreateIsNull(next_[0]), exit_, header_);

    build_.SetInsertPoint(header_);
    for (PHINode* next : next_) {
      now_.push_back(build_.CreatePHI(next->getType(), 2));
      now_.back()->addIncoming(next, latch_);
    }
    top_ = now_[1];
    BasicBlock* never = add_block();
    pieces_ = build_.CreateSwitch(now_[0], never);
    IRBuilder<>(never).CreateUnreachable();
  }

  BasicBlock* add_block() { return BasicBlock::Create(build_.getContext(), "", loop_); }

  std::uint32_t add_piece(BasicBlock* start) {
    const std::uint32_t number = pieces_->getNumCases() + 1;
    pieces_->addCase(build_.getInt32(number), start);
    return number;
  }

  /// A copy of one of the loop's values that lasts beyond the iteration.
  PHINode* take_value(unsigned position, BasicBlock* start) {
    PHINode* copy = PHINode::Create(types_[position], 1, "", start->begin());
    copy->addIncoming(now_[first_value + position], header_);
    return copy;
  }

  std::uint64_t reserve(std::uint64_t& end, std::uint64_t size, Align alignment) {
    alignment_ = std::max(alignment_, alignment);
    const std::uint64_t offset = alignTo(end, alignment);
    end = offset + size;
    return offset;
  }

  /// Stands for that number until it is known.
  Constant* frame_size_of(Function& function) {
    return ConstantExpr::getPtrToInt(&function, build_.getInt32Ty());
  }

  /// Those from within the cycle too, so that calls of different members can be merged.
  void redirect_calls(Function& function, const Member& member) {
    for (CallInst* call : direct_calls(function)) {
      IRBuilder<> build(call);
      SmallVector<Value*> arguments{build.getInt32(member.piece), frame_size_of(function)};
      append_range(arguments, spread(to_vector_of<Value*>(make_range(
                                  call->arg_begin(), call->arg_begin() + function.arg_size()))));
      Value* results = build.CreateCall(loop_, arguments);
      replace(*call, call->use_empty()
                         ? nullptr
                         : build.CreateExtractValue(results, positions_for(call->getType())[0]));
    }
  }

  void take_body(Function& function, Member& member) {
    merge_exclusive_calls(function, *loop_);
    sink_fixed_offsets(function);
    BasicBlock* start = &function.getEntryBlock();
    pieces_->addCase(build_.getInt32(member.piece), start);
    for (const auto [position, parameter] :
         zip(positions_for(function.getFunctionType()->params()), function.args())) {
      parameter.replaceAllUsesWith(take_value(position, start));
    }
    for_each<Instruction>(function, [&](Instruction& each) {
      // What LLVM has concluded about one call need not hold between the iterations of a loop.
      each.setAAMetadata(AAMDNodes());
      if (auto* local = dyn_cast<AllocaInst>(&each)) {
        forget_lifetime(*local);
        member.variables.emplace_back(
            local, reserve(member.frame_size, *local->getAllocationSize(data_), local->getAlign()));
      } else if (auto* ret = dyn_cast<ReturnInst>(&each)) {
        member.returns.push_back(ret);
      } else if (auto* call = dyn_cast<CallInst>(&each);
                 call && call->getCalledFunction() == loop_) {
        member.calls.push_back({call, each.getParent()->splitBasicBlock(each.getNextNode())});
      }
    });
    choose_what_to_save(function, member);
    loop_->splice(loop_->end(), &function);
  }

  /// Whether it is a fixed place in the frame, which `top` is enough to find.
  static bool is_in_frame(const Value& value) {
    const auto* step = dyn_cast<GetElementPtrInst>(&value);
    return isa<AllocaInst>(step && step->hasAllConstantIndices() ? step->getPointerOperand()
                                                                 : &value);
  }

  void choose_what_to_save(Function& function, Member& member) {
    for (Instruction& value : instructions(function)) {
      if (value.use_empty() || is_in_frame(value)) continue;
      const SmallPtrSet<BasicBlock*, 16> needing = blocks_needing(value);
      for (InnerCall& inner : member.calls) {
        if (&value != inner.call && needing.contains(inner.after)) inner.saved.push_back({&value});
      }
    }
    const std::uint64_t end_of_variables = member.frame_size;
    for (InnerCall& inner : member.calls) {
      const auto alignment_of = [&](const Saved& saved) {
        return data_.getABITypeAlign(saved.value->getType());
      };
      std::ranges::sort(inner.saved, [&](const Saved& a, const Saved& b) {
        return alignment_of(a) < alignment_of(b);
      });
      std::uint64_t end = end_of_variables;
      for (Saved& saved : inner.saved) {
        saved.offset =
            reserve(end, data_.getTypeAllocSize(saved.value->getType()), alignment_of(saved));
      }
      member.frame_size = std::max(member.frame_size, end);
    }
  }

  Value* in_frame(const Member& member, std::uint64_t offset) {
    const auto below_top = static_cast<std::int64_t>(offset - member.frame_size);
    return build_.CreatePtrAdd(stack_.at(build_, top_), build_.getInt64(below_top));
  }

  void place_variables(const Member& member) {
    build_.SetInsertPoint(pieces_);
    for (const auto& [local, offset] : member.variables) {
      Value* place = in_frame(member, offset);
      for (User* user : local->users()) {
        if (is_in_frame(*user)) cast<Instruction>(user)->moveBefore(pieces_->getIterator());
      }
      replace(*local, place);
    }
  }

  /// Arrays and other cycles take their room beyond the frames so far.
  void tell_others_of_top() {
    const auto reads_top = [&](const Instruction& each) {
      return isa<LoadInst>(each) && each.getOperand(0) == stack_.frame_bytes;
    };
    for_each<Instruction>(*loop_, [&](Instruction& each) {
      Function* callee = defined_callee(each);
      const bool callee_reads_top =
          callee && callee != loop_ && any_of(reachable_from(*callee), [&](Function* other) {
            return any_of(instructions(*other), reads_top);
          });
      if (reads_top(each) || callee_reads_top) {
        IRBuilder<>(&each).CreateStore(top_, stack_.frame_bytes);
      }
    });
  }

  /// Ends the builder's block with a jump to one that starts with those phis.
  void jump(ArrayRef<PHINode*> phis, Value* piece, Value* top, ArrayRef<Value*> values) {
    SmallVector<Value*> all{piece, top};
    append_range(all, values);
    for (const auto [phi, value] : zip(phis, all)) phi->addIncoming(value, build_.GetInsertBlock());
    build_.CreateBr(phis.front()->getParent());
  }

  /// Puts a frame on the stack at `start`, ahead of an instruction. Returns its end.
  Value* push_frame(Instruction& before, Value* start, Value* size, std::uint32_t piece_after) {
    build_.SetInsertPoint(&before);
    Value* end = build_.CreateAdd(start, size);
    stack_.check_room(before, end);
    build_.SetInsertPoint(&before);
    build_.CreateStore(build_.getInt32(piece_after), stack_.at(build_, start));
    return end;
  }

  void lower_call(const Member& caller, InnerCall& inner) {
    CallInst& call = *inner.call;
    Value* top = push_frame(call, top_, call.getArgOperand(1), add_piece(inner.after));
    for (const Saved& saved : inner.saved) {
      build_.CreateStore(saved.value, in_frame(caller, saved.offset));
    }
    BasicBlock* from = call.getParent();
    from->getTerminator()->eraseFromParent();
    build_.SetInsertPoint(from);
    jump(next_, call.getArgOperand(0), top,
         to_vector_of<Value*>(drop_begin(call.args(), first_value)));

    build_.SetInsertPoint(inner.after, inner.after->begin());
    for (const Saved& saved : inner.saved) {
      restored_.emplace_back(
          saved.value, build_.CreateLoad(saved.value->getType(), in_frame(caller, saved.offset)));
    }
    replace(call, as_results(map_range(seq(types_.size()), [&](unsigned position) {
              return take_value(position, inner.after);
            })));
  }

  Value* as_results(const auto& values) {
    Value* results = PoisonValue::get(loop_->getReturnType());
    for (const auto [index, value] : enumerate(values)) {
      results = build_.CreateInsertValue(results, value, index);
    }
    return results;
  }

  void lower_return(const Member& member, ReturnInst& ret) {
    const SmallVector<Value*> values = spread(to_vector(ret.operand_values()));
    build_.SetInsertPoint(ret.getParent());
    ret.eraseFromParent();
    Value* piece = build_.CreateLoad(build_.getInt32Ty(), in_frame(member, 0));
    jump(next_, piece, build_.CreateSub(top_, build_.getInt32(member.frame_size)), values);
  }

  void connect_restored_values() {
    MapVector<Instruction*, SmallVector<LoadInst*>> copies;
    for (const auto& [value, copy] : restored_) copies[cast<Instruction>(value)].push_back(copy);
    for (const auto& [value, loads] : copies) {
      SSAUpdater updater;
      updater.Initialize(value->getType(), "");
      updater.AddAvailableValue(value->getParent(), value);
      for (LoadInst* load : loads) updater.AddAvailableValue(load->getParent(), load);
      const SmallVector<Use*> uses(make_pointer_range(value->uses()));
      for (Use* use : uses) updater.RewriteUseAfterInsertions(*use);
    }
  }

  void finish_function() {
    build_.SetInsertPoint(entry_);
    build_.SetCurrentDebugLocation(first_location_);
    Value* before = build_.CreateLoad(build_.getInt32Ty(), stack_.frame_bytes);
    const std::uint32_t slack = alignment_.value() - 1;
    Value* start = build_.CreateAnd(build_.CreateAdd(before, build_.getInt32(slack)), ~slack);
    Instruction* end = build_.CreateUnreachable();
    Value* top = push_frame(*end, start, loop_->getArg(1), 0);
    build_.SetInsertPoint(end->getParent());
    end->eraseFromParent();
    jump(now_, loop_->getArg(0), top,
         SmallVector<Value*>(make_pointer_range(drop_begin(loop_->args(), first_value))));

    build_.SetInsertPoint(exit_);
    build_.CreateStore(before, stack_.frame_bytes);
    build_.CreateRet(as_results(drop_begin(next_, first_value)));
  }

  const Stack& stack_;
  const DataLayout& data_;
  IRBuilder<> build_;
  MapVector<Function*, Member> members_;
  Align alignment_{sizeof(std::uint32_t)};
  SmallVector<Type*> types_;
  DebugLoc first_location_;

  Function* loop_ = nullptr;
  BasicBlock* entry_ = nullptr;
  BasicBlock* header_ = nullptr;
  BasicBlock* latch_ = nullptr;
  BasicBlock* exit_ = nullptr;
  /// The piece, the top and the values: of this iteration, and of the next.
  SmallVector<PHINode*> now_;
  SmallVector<PHINode*> next_;
  static constexpr unsigned first_value = 2;
  PHINode* top_ = nullptr;
  SwitchInst* pieces_ = nullptr;
  std::vector<std::pair<WeakTrackingVH, LoadInst*>> restored_;
};

}  // namespace

void turn_into_loop(const Cycle& cycle, const Stack& stack) { LoopMaker(cycle, stack).run(); }

void merge_calls_of_cycles(Module& module) {
  for (const Function& loop : module) {
    if (!loop.hasFnAttribute(loop_attribute)) continue;
    for (Function& caller : module) {
      if (!caller.isDeclaration()) merge_exclusive_calls(caller, loop);
    }
  }
}

}  // namespace kiln::frontend
