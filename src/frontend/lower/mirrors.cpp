#include "frontend/lower/mirrors.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/rules/origins.hpp"
#include "frontend/rules/rules.hpp"
#include "image/thread_memory.hpp"
#include "kiln/detail/intrinsics.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;
using detail::MirrorOrigin;

constexpr const char* is_outside =
    "it followed a pointer, {0}, that leads outside its mirrors. A mirror has only what was "
    "allocated on the calling thread while it was built or edited";
constexpr const char* runs_outside = "it went through bytes that reach outside a mirror";
constexpr const char* stores_own =
    "it stored in a mirror a pointer to something outside, such as memory that it allocated";

/// What a pointer may be into.
struct Reach {
  bool mirror = false;
  Origins own{};
};

class Reaches {
 public:
  Reaches(Function& entry, const Arguments& arguments)
      : functions(reachable_from(entry)), origins(functions, arguments) {}

  Reach of(const Value* pointer) {
    Reach reach;
    const Origins set = origins.of(pointer);
    for (const unsigned origin : set) {
      if (origin > mirror_memory && !origins.is_symbol(origin)) reach.own.set(origin);
    }
    reach.mirror = set.test(mirror_memory) || (set.test(plain_data) && reach.own.empty());
    return reach;
  }

  bool stores_pointer_in_mirror(const Instruction& store) {
    return isa<StoreInst>(store) && store.getOperand(0)->getType()->isPointerTy() &&
           of(store.getOperand(1)).mirror;
  }

  void for_each_instruction(auto visit) const {
    for (Function* function : functions) {
      for (Instruction& instruction : instructions(*function)) visit(instruction);
    }
  }

  const std::vector<Function*> functions;
  OriginAnalysis origins;
};

/// Some of the host's addresses, whose bytes the device has.
struct Window {
  Value* start;
  Value* size;
  Value* copy;
};

class Translator {
 public:
  Translator(Function& entry, const Arguments& arguments, ThreadState& state)
      : entry_(entry),
        reaches_(entry, arguments),
        build_(entry.getContext()),
        word_(entry.getDataLayout().getIntPtrType(entry.getContext())),
        tag_(ConstantInt::get(word_, APInt::getSignMask(word_->getIntegerBitWidth()))),
        state_(state),
        mirrors_(arguments.layout.mirrors) {}

  bool run() {
    plan();
    add_windows();
    tag_own_memory();
    for (const auto& [store, reach] : guarded_) guard(*store, reach);
    for (const Access& access : accesses_) translate(access);
    for (CallInst* call : calls_to(*entry_.getParent(), is_mirrored_function)) {
      build_.SetInsertPoint(call);
      replace(*call, build_.CreateNot(has_tag(call->getArgOperand(0))));
    }
    for (const Guard& each : guards_) trap_if(each.fails, *each.before, each.message);
    for (const Check& check : checks_) emit(check);
    for (CallInst* call : calls_to(*entry_.getParent(), mirror_address_function)) {
      build_.SetInsertPoint(call);
      replace(*call, build_.CreateIntToPtr(call->getArgOperand(1), call->getType()));
    }
    return writes_;
  }

 private:
  struct Access {
    Instruction* instruction;
    unsigned operand;
    Reach reach;
  };

  /// Stands for a translated pointer until all are known, so that the blocks stay as they are.
  struct Check {
    Instruction* result;  ///< Its operand is the pointer.
    bool may_be_own;
    bool may_be_null;
  };

  struct Guard {
    Value* fails;
    Instruction* before;
    const char* message;
  };

  void plan() {
    for (Function* function : reaches_.functions) {
      const DominatorTree& tree = dominators_.try_emplace(function, *function).first->second;
      for (const DomTreeNode* node : depth_first(tree.getRootNode())) {
        for (Instruction& instruction : *node->getBlock()) plan(instruction);
      }
    }
  }

  void plan(Instruction& instruction) {
    const auto note = [&](const Reach& reach) {
      if (reach.mirror) tagged_ |= reach.own;
    };
    for (const Use* pointer : dereferenced_by(instruction)) {
      accesses_.push_back({&instruction, pointer->getOperandNo(), reaches_.of(*pointer)});
      note(accesses_.back().reach);
    }
    for (const Use* pointer : written_by(instruction)) writes_ |= reaches_.of(*pointer).mirror;
    if (callee_name(instruction) == is_mirrored_function)
      note(reaches_.of(instruction.getOperand(0)));
    // Or else two that point to different things could be equal.
    if (isa<ICmpInst>(instruction) && instruction.getOperand(0)->getType()->isPointerTy()) {
      const Reach left = reaches_.of(instruction.getOperand(0));
      const Reach right = reaches_.of(instruction.getOperand(1));
      note({left.mirror, right.own});
      note({right.mirror, left.own});
    }
    if (!reaches_.stores_pointer_in_mirror(instruction)) return;
    const Origins own = reaches_.of(instruction.getOperand(0)).own;
    tagged_ |= own;
    if (!own.empty()) guarded_.emplace_back(&instruction, reaches_.of(instruction.getOperand(1)));
  }

  /// The blocks of all mirrors come first, since few pointers lead to the program's constants.
  void add_windows() {
    for (const bool is_block : {true, false}) {
      for (const std::uint32_t mirror : mirrors_) {
        IRBuilder<>& build = state_.at_start();
        const auto field = [&](std::size_t offset) {
          return build.CreateLoad(
              build.getInt64Ty(),
              build.CreatePtrAdd(entry_.getArg(0), build.getInt64(mirror + offset)));
        };
        const std::size_t window =
            is_block ? offsetof(MirrorOrigin, block) : offsetof(MirrorOrigin, constants);
        const auto word = [&](std::size_t offset) {
          return build.CreateTrunc(field(window + offset), word_);
        };
        Value* buffer = call_builtin(build, "kiln_view_address", build.getPtrTy(), {field(0)});
        Value* copy = build.CreatePtrAdd(buffer, word(offsetof(detail::MirrorWindow, position)));
        windows_.push_back({state_.share(word(offsetof(detail::MirrorWindow, start))),
                            state_.share(word(offsetof(detail::MirrorWindow, size))),
                            state_.share(copy)});
      }
    }
  }

  Value* bits(Value* pointer) { return build_.CreatePtrToInt(pointer, word_); }
  Value* has_tag(Value* pointer) { return build_.CreateIsNeg(bits(pointer)); }
  Value* without_tag(Value* pointer) {
    return build_.CreateIntToPtr(build_.CreateAnd(bits(pointer), build_.CreateNot(tag_)),
                                 pointer->getType());
  }

  void tag(Value& pointer, BasicBlock::iterator after) {
    SmallVector<Use*> uses(make_pointer_range(pointer.uses()));
    build_.SetInsertPoint(after);
    Value* tagged = build_.CreateIntToPtr(build_.CreateOr(bits(&pointer), tag_), pointer.getType());
    for (Use* use : uses) {
      if (!state_.is_at_start(*use)) use->set(tagged);
    }
  }

  /// A constant can have an offset, but no bits can be set in it.
  void tag(GlobalVariable& global) {
    auto* stand_in = new GlobalVariable(*global.getParent(), build_.getInt8Ty(), false,
                                        GlobalValue::ExternalLinkage, nullptr);
    global.replaceAllUsesWith(stand_in);
    stand_in->replaceAllUsesWith(ConstantExpr::getGetElementPtr(build_.getInt8Ty(), &global, tag_));
    stand_in->eraseFromParent();
  }

  void tag_own_memory() {
    Module& module = *entry_.getParent();
    for (const unsigned origin : tagged_) {
      auto* object = const_cast<Value*>(reaches_.origins.object(origin));
      if (origin == argument_memory) {
        tag(*entry_.getArg(0), state_.at_start().GetInsertPoint());
      } else if (origin == buffer_memory) {
        for (CallInst* call : calls_to(module, "kiln_view_address")) {
          tag(*call, std::next(call->getIterator()));
        }
      } else if (origin == heap_memory) {
        tag(*module.getNamedGlobal(thread_memory::heap.symbol));
      } else if (auto* local = dyn_cast<AllocaInst>(object)) {
        forget_lifetime(*local);
        tag(*local, std::next(local->getIterator()));
      } else {
        tag(*cast<GlobalVariable>(object));
      }
    }
  }

  void guard(Instruction& store, const Reach& place) {
    build_.SetInsertPoint(&store);
    Value* is_own = has_tag(store.getOperand(0));
    if (!place.own.empty())
      is_own = build_.CreateAnd(is_own, build_.CreateNot(has_tag(store.getOperand(1))));
    guards_.push_back({is_own, &store, stores_own});
  }

  /// A check serves the accesses that it dominates, if they are within a margin of its pointer.
  Value* translated(Value* pointer, const Access& access, bool may_be_null = false) {
    Instruction& at = *access.instruction;
    const DominatorTree& tree = dominators_.at(at.getFunction());
    SmallVector<Instruction*>& earlier = checked_[{pointer, at.getFunction()}];
    const auto found =
        find_if(earlier, [&](Instruction* each) { return tree.dominates(each, &at); });
    if (found != earlier.end()) return *found;
    Instruction* result = build_.Insert(new FreezeInst(pointer));
    checks_.push_back({result, !access.reach.own.empty(), may_be_null});
    if (!may_be_null) earlier.push_back(result);
    return result;
  }

  void translate(const Access& access) {
    Instruction& instruction = *access.instruction;
    Value* pointer = instruction.getOperand(access.operand);
    const bool has_tags = access.reach.own.intersects(tagged_);
    if (!access.reach.mirror && !has_tags) return;
    build_.SetInsertPoint(&instruction);
    Value* result = nullptr;
    if (!access.reach.mirror) {
      result = without_tag(pointer);
    } else if (const std::optional<std::uint64_t> size = size_of(instruction)) {
      APInt offset(word_->getIntegerBitWidth(), 0);
      Value* base =
          pointer->stripAndAccumulateConstantOffsets(instruction.getDataLayout(), offset, true);
      const bool is_near = offset.abs().ule(detail::mirror_margin - *size);
      result = is_near ? build_.CreatePtrAdd(translated(base, access), build_.getInt(offset))
                       : translated(pointer, access);
    } else {
      result = translated(pointer, access, /*may_be_null=*/true);
      check_end(access, pointer, result);
    }
    instruction.setOperand(access.operand, result);
    if (access.operand == 0) translate_result_back(instruction, pointer, result);
  }

  /// Of an access that is small, and certain to take place.
  static std::optional<std::uint64_t> size_of(const Instruction& access) {
    const DataLayout& data = access.getDataLayout();
    std::uint64_t size = sizeof(std::uint64_t);
    if (isa<LoadInst, StoreInst>(access)) size = data.getTypeStoreSize(getLoadStoreType(&access));
    if (isa<CallInst>(access)) {
      const auto* length = dyn_cast_or_null<ConstantInt>(length_of(access));
      size = length ? length->getZExtValue() : 0;
    }
    return size != 0 && size <= detail::mirror_margin ? std::optional(size) : std::nullopt;
  }

  /// The bytes that a function of <cstring> goes through, if it is told. Any other stops at the
  /// zeros that end a mirror.
  static Value* length_of(const Instruction& call) {
    const StringRef name = callee_name(call);
    const bool is_told = isa<MemIntrinsic>(call) || name.starts_with("mem") || name == "bcmp";
    return is_told ? call.getOperand(2) : nullptr;
  }

  void check_end(const Access& access, Value* pointer, Value* start) {
    Value* length = length_of(*access.instruction);
    if (!length) return;
    Value* end = translated(build_.CreatePtrAdd(pointer, length), access, /*may_be_null=*/true);
    guards_.push_back({build_.CreateICmpNE(end, build_.CreatePtrAdd(start, length)),
                       access.instruction, runs_outside});
  }

  /// As memchr's, which points into its first argument.
  void translate_result_back(Instruction& call, Value* given, Value* passed) {
    if (!isa<CallInst>(call) || !call.getType()->isPointerTy() || call.use_empty()) return;
    const SmallVector<Use*> uses(make_pointer_range(call.uses()));
    build_.SetInsertPoint(call.getNextNode());
    Value* moved = build_.CreatePtrAdd(given, build_.CreateSub(bits(&call), bits(passed)));
    Value* result = build_.CreateSelect(build_.CreateIsNull(&call), &call, moved);
    for (Use* use : uses) use->set(result);
  }

  void emit(const Check& check) {
    Value* pointer = check.result->getOperand(0);
    BasicBlock* before = check.result->getParent();
    BasicBlock* after = before->splitBasicBlock(check.result);
    before->getTerminator()->eraseFromParent();
    build_.SetInsertPoint(check.result);
    PHINode* result = build_.CreatePHI(pointer->getType(), 0);
    build_.SetInsertPoint(before);
    const auto take_if = [&](Value* condition, Value* answer) {
      BasicBlock* next = BasicBlock::Create(build_.getContext(), "", after->getParent(), after);
      result->addIncoming(answer, build_.GetInsertBlock());
      build_.CreateCondBr(condition, after, next);
      build_.SetInsertPoint(next);
    };
    if (check.may_be_own) take_if(has_tag(pointer), without_tag(pointer));
    for (const Window& window : windows_) {
      Value* offset = build_.CreateSub(bits(pointer), window.start);
      take_if(build_.CreateICmpULT(offset, window.size), build_.CreatePtrAdd(window.copy, offset));
    }
    if (check.may_be_null)
      take_if(build_.CreateIsNull(pointer), Constant::getNullValue(pointer->getType()));
    Value* address = build_.CreateZExt(bits(pointer), build_.getInt64Ty());
    trap_at(*build_.CreateUnreachable(), is_outside, {address, build_.getInt64(0)});
    replace(*check.result, result);
  }

  Function& entry_;
  Reaches reaches_;
  IRBuilder<> build_;
  Type* word_;
  Constant* tag_;
  ThreadState& state_;
  std::vector<std::uint32_t> mirrors_;

  std::map<const Function*, DominatorTree> dominators_;
  std::vector<Access> accesses_;
  std::vector<std::pair<Instruction*, Reach>> guarded_;
  Origins tagged_;
  bool writes_ = false;

  std::vector<Window> windows_;
  DenseMap<std::pair<Value*, Function*>, SmallVector<Instruction*>> checked_;
  std::vector<Check> checks_;
  std::vector<Guard> guards_;
};

}  // namespace

bool answer_mirror_questions(Function& entry, const Arguments& arguments) {
  Module& module = *entry.getParent();
  const std::vector<CallInst*> questions = calls_to(module, is_mirrored_function);
  const std::vector<CallInst*> of_links = calls_to(module, relinks_mirror_function);
  if (questions.empty() && of_links.empty()) return false;
  Reaches reaches(entry, arguments);
  const bool has_mirror = !arguments.layout.mirrors.empty();
  bool relinks = false;
  reaches.for_each_instruction([&](const Instruction& each) {
    relinks |= has_mirror && reaches.stores_pointer_in_mirror(each);
  });
  for (CallInst* call : of_links) replace(*call, ConstantInt::getBool(call->getType(), relinks));
  for (CallInst* call : questions) {
    const Reach reach = has_mirror ? reaches.of(call->getArgOperand(0)) : Reach{};
    if (reach.mirror && !reach.own.empty()) continue;
    replace(*call, ConstantInt::getBool(call->getType(), reach.mirror));
  }
  return true;
}

bool translate_mirror_accesses(Function& entry, const Arguments& arguments, ThreadState& state) {
  return !arguments.layout.mirrors.empty() && Translator(entry, arguments, state).run();
}

}  // namespace kiln::frontend
