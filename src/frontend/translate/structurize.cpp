// The dominator tree decides the nesting. A block that only its dominator branches to goes where
// that branch is. Any other block is a follower: it comes right after a construct, and each branch
// to it is an exit from that construct. Followers that leave a loop come after the loop, so threads
// meet again before they run them. The rest come after their dominator's own branch.
#include "frontend/translate/structurize.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <span>

#include "frontend/common/diagnostics.hpp"
#include "frontend/translate/layout.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using ir::Op;
using Block = const llvm::BasicBlock*;
using Followers = std::span<const Block>;

/// Leaves room for the constructs that later passes wrap around a kernel.
constexpr int nesting_limit = ir::deepest_nesting - 100;

class Structurizer {
 public:
  Structurizer(llvm::Function& function, BlockTranslator& translator, ir::Builder& build)
      : translator_(translator), build_(build), dominators_(function), loops_(dominators_) {
    const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    for (const Block block : llvm::drop_begin(order)) place(block);
    for (const llvm::DomTreeNode* node : llvm::post_order(dominators_.getRootNode())) {
      const unsigned weight = plans_[node->getBlock()].weight += node->getBlock()->size();
      if (node->getIDom()) plans_[node->getIDom()->getBlock()].weight += weight;
    }
    emit_from(&function.getEntryBlock());
  }

 private:
  struct Plan {
    std::vector<Block> after_loop;    // Followers of the loop that this block heads.
    std::vector<Block> after_branch;  // Both are in reverse post-order.
    bool is_follower = false;
    unsigned weight = 0;  // The instructions that it dominates.
    const ir::Instruction* reached_by_exit_from = nullptr;
    const ir::Instruction* loop = nullptr;
  };

  void place(Block block) {
    const Block dominator = dominators_.getNode(block)->getIDom()->getBlock();
    const bool merges = llvm::any_of(llvm::predecessors(block), [&](Block from) {
      return from != dominator && !dominators_.dominates(block, from);
    });
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop()) {
      left = loop;
    }
    // Nothing comes after a trap, so there is no one to wait for.
    if (!merges && (!left || llvm::isa<llvm::UnreachableInst>(block->getTerminator()))) return;
    plans_[block].is_follower = true;
    (left ? plans_[left->getHeader()].after_loop : plans_[dominator].after_branch).push_back(block);
  }

  // Each of the functions that return a block leaves it for the caller to emit in the same region,
  // or returns null once the region has ended. So long chains of blocks need no deep recursion.

  void emit_from(Block block) {
    while (block) {
      if (++depth_ > nesting_limit) {
        throw RuleError({format("nests loops and branches more than {} deep", nesting_limit),
                         "move part of it to a [[gnu::noinline]] function",
                         call_chain(*block->getTerminator())});
      }
      block = loops_.isLoopHeader(block) ? emit_loop(block) : emit_block(block);
      --depth_;
    }
  }

  /// Wraps `core` in one construct for each follower. `core` itself is the first one's.
  Block with_followers(Followers followers, auto&& core) {
    if (followers.size() <= 1) return core(followers.empty() ? nullptr : followers.front());
    depth_ += 1;
    const ir::Instruction& wrapper = open({Op::block}, followers.back());
    build_.in_region(wrapper, 0, [&] {
      emit_from(with_followers(followers.first(followers.size() - 1), core));
    });
    depth_ -= 1;
    return close(wrapper, followers.back());
  }

  const ir::Instruction& open(ir::Instruction draft, Block follower) {
    ir::Types types;
    if (follower) {
      for (const llvm::PHINode& phi : follower->phis()) {
        llvm::append_range(types, part_types(phi.getType()));
      }
    }
    const ir::Instruction& construct = build_.append(std::move(draft), types);
    if (follower) plans_[follower].reached_by_exit_from = &construct;
    return construct;
  }

  Block close(const ir::Instruction& construct, Block follower) {
    if (follower) {
      define_phis(follower, construct.results);
    } else {
      build_.append({Op::unreachable});
    }
    return follower;
  }

  void define_phis(Block block, const ir::Values& values) {
    auto next = values.begin();
    for (const llvm::PHINode& phi : block->phis()) {
      const auto first = std::exchange(next, next + std::ssize(part_types(phi.getType())));
      translator_.define(&phi, {first, next});
    }
  }

  static ir::Unroll unrolling_of(const llvm::Loop& loop) {
    if (llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full")) return ir::Unroll::whole;
    const bool is_disabled = (llvm::hasUnrollTransformation(&loop) & llvm::TM_Disable) != 0;
    return is_disabled ? ir::Unroll::never : ir::Unroll::at_will;
  }

  Block emit_loop(Block header) {
    return with_followers(plans_[header].after_loop, [&](Block follower) {
      ir::Instruction draft{Op::loop};
      for (const llvm::PHINode& phi : header->phis()) {
        llvm::append_range(draft.operands, translator_.parts(&phi));
      }
      draft.attributes.unroll = unrolling_of(*loops_.getLoopFor(header));
      const ir::Instruction& loop = open(std::move(draft), follower);
      plans_[header].loop = &loop;
      define_phis(header, loop.parameters());
      build_.in_region(loop, 0, [&] { emit_from(emit_block(header)); });
      return close(loop, follower);
    });
  }

  Block emit_block(Block block) {
    translator_.translate(*block);
    if (build_.terminated()) return nullptr;
    return with_followers(plans_[block].after_branch,
                          [&](Block follower) { return emit_terminator(block, follower); });
  }

  Block emit_terminator(Block block, Block follower) {
    const llvm::Instruction* last = block->getTerminator();
    if (const Block only = block->getUniqueSuccessor()) return branch(block, only);
    if (const auto* test = llvm::dyn_cast<llvm::BranchInst>(last)) return emit_if(*test, follower);
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(last)) {
      return emit_switch(*choice, follower);
    }
    if (llvm::isa<llvm::ReturnInst>(last)) {
      build_.ret(last->getNumOperands() == 0 ? ir::Values{}
                                             : translator_.parts(last->getOperand(0)));
    } else {
      build_.append({Op::unreachable});
    }
    return nullptr;
  }

  void emit_arm(const ir::Instruction& construct, std::size_t index, Block from, Block to) {
    build_.in_region(construct, index, [&] { emit_from(branch(from, to)); });
  }

  Block emit_if(const llvm::BranchInst& test, Block follower) {
    const Block from = test.getParent();
    const ir::Instruction& construct =
        open({Op::if_else, translator_.parts(test.getCondition())}, follower);
    if (follower) {
      for (const unsigned arm : {0, 1}) emit_arm(construct, arm, from, test.getSuccessor(arm));
      return close(construct, follower);
    }
    // The arms never meet, so the larger can follow the `if` and stay shallow.
    const auto weight = [&](unsigned arm) {
      const Plan& plan = plans_[test.getSuccessor(arm)];
      return plan.is_follower || plan.loop ? 0 : plan.weight;
    };
    const unsigned inner = weight(0) <= weight(1) ? 0 : 1;
    emit_arm(construct, inner, from, test.getSuccessor(inner));
    build_.in_region(construct, 1 - inner, [&] { build_.exit(construct); });
    return branch(from, test.getSuccessor(1 - inner));
  }

  Block emit_switch(const llvm::SwitchInst& choice, Block follower) {
    const auto [selector, numbers] = translator_.selector(choice);
    ir::Instruction draft{Op::switch_on, {selector}};
    std::vector<Block> arms;
    llvm::DenseMap<Block, std::uint32_t> regions;
    for (const auto& entry : choice.cases()) {
      const Block to = entry.getCaseSuccessor();
      if (to == choice.getDefaultDest()) continue;
      if (regions.try_emplace(to, arms.size()).second) arms.push_back(to);
      draft.cases.push_back({numbers[entry.getCaseIndex()], regions[to]});
    }
    arms.push_back(choice.getDefaultDest());
    const ir::Instruction& construct = open(std::move(draft), follower);
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      emit_arm(construct, arm, choice.getParent(), arms[arm]);
    }
    return close(construct, follower);
  }

  Block branch(Block from, Block to) {
    ir::Values values;
    for (const llvm::PHINode& phi : to->phis()) {
      llvm::append_range(values, translator_.parts(phi.getIncomingValueForBlock(from)));
    }
    const Plan& plan = plans_[to];
    if (plan.loop) {
      build_.repeat(*plan.loop, values);
    } else if (plan.is_follower) {
      build_.exit(*plan.reached_by_exit_from, values);
    } else {
      define_phis(to, values);
      return to;
    }
    return nullptr;
  }

  BlockTranslator& translator_;
  ir::Builder& build_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::unordered_map<Block, Plan> plans_;
  int depth_ = 0;
};

}  // namespace

void structurize(llvm::Function& function, BlockTranslator& translator, ir::Builder& build) {
  const Structurizer run(function, translator, build);
}

}  // namespace kiln::frontend
