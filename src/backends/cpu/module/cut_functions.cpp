#include "backends/cpu/module/cut_functions.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>
#include <vector>

namespace kiln::cpu {
namespace {

using llvm::BasicBlock;
using Blocks = llvm::ArrayRef<BasicBlock*>;

// In instructions. A part is long enough that passing its values costs little.
constexpr std::size_t longest_function = 10'000;
constexpr std::size_t longest_part = 1'500;
constexpr std::size_t shortest_part = 200;

void split_long_blocks(llvm::Function& function) {
  std::vector<llvm::Instruction*> cuts;
  for (BasicBlock& block : function) {
    std::size_t length = 0;
    for (llvm::Instruction& instruction : block) {
      // These must stay at the start of their blocks.
      if (llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction)) {
        while (!cuts.empty() && cuts.back()->getParent() == &block) cuts.pop_back();
      } else if (++length % shortest_part == 0) {
        cuts.push_back(&instruction);
      }
    }
  }
  // From the last, since a split moves all that follows it.
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

/// Finds runs of blocks that are entered only at their first. The printer lays each construct's
/// blocks out together, so most of a function is in some such run.
class PartFinder {
 public:
  explicit PartFinder(llvm::Function& function) {
    for (BasicBlock& block : function) {
      positions_[&block] = blocks_.size();
      blocks_.push_back(&block);
    }
  }

  std::vector<Blocks> parts() const {
    std::vector<Blocks> found;
    for (std::size_t first = 1; first < blocks_.size();) {
      const Blocks part = part_from(first);
      if (!part.empty()) found.push_back(part);
      first += std::max<std::size_t>(part.size(), 1);
    }
    return found;
  }

 private:
  Blocks part_from(std::size_t first) const {
    Blocks longest;
    std::size_t length = 0;
    std::size_t latest_source = 0;
    for (std::size_t last = first; last < blocks_.size(); ++last) {
      length += blocks_[last]->size();
      if (length > longest_part || llvm::isa<llvm::ReturnInst>(blocks_[last]->back())) break;
      for (const BasicBlock* source : llvm::predecessors(blocks_[last])) {
        if (last == first) break;
        if (positions_.lookup(source) < first) return longest;
        latest_source = std::max(latest_source, positions_.lookup(source));
      }
      if (latest_source <= last && length >= shortest_part) {
        longest = Blocks(blocks_).slice(first, last - first + 1);
      }
    }
    return longest;
  }

  std::vector<BasicBlock*> blocks_;
  llvm::DenseMap<const BasicBlock*, std::size_t> positions_;
};

void cut(llvm::Function& function) {
  llvm::removeUnreachableBlocks(function);
  split_long_blocks(function);
  const PartFinder finder(function);
  const llvm::CodeExtractorAnalysisCache analyses(function);
  for (const Blocks part : finder.parts()) {
    llvm::CodeExtractor extractor(part, nullptr, /*AggregateArgs=*/true);
    llvm::Function* extracted = extractor.extractCodeRegion(analyses);
    if (extracted != nullptr) extracted->addFnAttr(llvm::Attribute::NoInline);
  }
}

}  // namespace

void cut_long_functions(llvm::Module& module) {
  std::vector<llvm::Function*> long_ones;
  for (llvm::Function& function : module) {
    if (function.getInstructionCount() > longest_function) long_ones.push_back(&function);
  }
  for (llvm::Function* function : long_ones) cut(*function);
}

}  // namespace kiln::cpu
