#include "frontend/optimize/llvm_passes.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Inliner.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include <string>
#include <vector>

#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

// Left out on purpose: jump threading and unswitching, which copy code and make flow irreducible;
// index widening, the vectorisers and loop idioms, which suit CPUs; and tail-call elimination, with
// which recursion that has no end would hang the device in place of filling the stack.
const std::string combine = "instcombine<no-verify-fixpoint>";
const std::string tidy = "simplifycfg," + combine;
const std::string early_passes =
    "function(sroa<modify-cfg>,early-cse,simplifycfg),ipsccp,globaldce";
const std::string loop_passes = "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm)," +
                                tidy + ",loop(narrow-indvars,loop-deletion,loop-unroll-full)";
const std::string passes_while_inlining =
    "function-attrs,argpromotion,function(sroa<modify-cfg>,early-cse<memssa>," + tidy +
    ",lower-constant-intrinsics,correlated-propagation,simplifycfg,"
    "reshape-loops,sroa<modify-cfg>,"
    "gvn,sccp,bdce," +
    combine + ",correlated-propagation,adce,memcpyopt,dse," + tidy + "),function-attrs";
const std::string late_passes = "deadargelim,ipsccp,globaldce,constmerge";

// A call costs a GPU far more than a CPU, and hides which memory its pointers are in.
constexpr int inline_threshold = 2500;
constexpr int devirtualization_iterations = 4;

/// LLVM updates the dominator tree after each change to a loop, in time linear in the function.
/// So a function with very many loops keeps them as they are, for the run time to unroll and hoist
/// from.
struct IfLoopsAreFew : llvm::PassInfoMixin<IfLoopsAreFew> {
  llvm::FunctionPassManager passes;

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    constexpr std::size_t most_work = 2'000'000;
    const auto loops = analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
    if (loops.size() * function.size() > most_work) return llvm::PreservedAnalyses::all();
    return passes.run(function, analyses);
  }
};

/// Inlining a call moves the rest of its block, which in a long one would take quadratic time.
/// simplifycfg joins the pieces again.
struct CutLongBlocks : llvm::PassInfoMixin<CutLongBlocks> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    constexpr int most_calls = 64;
    std::vector<llvm::Instruction*> cuts;
    for (llvm::BasicBlock& block : function) {
      int calls = 0;
      for (llvm::Instruction& instruction : block) {
        // An alloca must stay in the entry block.
        if (llvm::isa<llvm::AllocaInst>(instruction)) {
          while (!cuts.empty() && cuts.back()->getParent() == &block) cuts.pop_back();
        }
        if (llvm::isa<llvm::CallInst>(instruction) && ++calls % most_calls == 0) {
          cuts.push_back(&instruction);
        }
      }
    }
    for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
    return cuts.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
  }
};

class Passes {
 public:
  Passes() {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(call_graph_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, call_graph_, modules_);
    builder_.registerPipelineParsingCallback(
        [](llvm::StringRef name, llvm::LoopPassManager& manager,
           llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
          if (name != "narrow-indvars") return false;
          manager.addPass(llvm::IndVarSimplifyPass(/*WidenIndVars=*/false));
          return true;
        });
    builder_.registerPipelineParsingCallback(
        [this](llvm::StringRef name, llvm::FunctionPassManager& manager,
               llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
          if (name == "cut-long-blocks") manager.addPass(CutLongBlocks());
          if (name == "reshape-loops") {
            manager.addPass(IfLoopsAreFew{{}, parse<llvm::FunctionPassManager>(loop_passes)});
          }
          return name == "cut-long-blocks" || name == "reshape-loops";
        });
  }

  template <class Manager>
  Manager parse(const std::string& pipeline) {
    Manager manager;
    if (llvm::Error error = builder_.parsePassPipeline(manager, pipeline)) {
      throw InternalError(llvm::toString(std::move(error)));
    }
    return manager;
  }

  void run(const std::string& pipeline, llvm::Module& module) {
    parse<llvm::ModulePassManager>(pipeline).run(module, modules_);
  }

  void run(const std::string& pipeline, llvm::Function& function) {
    parse<llvm::FunctionPassManager>(pipeline).run(function, functions_);
  }

  void run_inliner(llvm::Module& module) {
    run("function(cut-long-blocks)", module);
    llvm::InlineParams parameters;
    parameters.DefaultThreshold = inline_threshold;
    llvm::ModuleInlinerWrapperPass inliner(parameters, /*MandatoryFirst=*/true, {},
                                           llvm::InliningAdvisorMode::Default,
                                           devirtualization_iterations);
    inliner.getPM().addPass(parse<llvm::CGSCCPassManager>(passes_while_inlining));
    llvm::ModulePassManager manager;
    manager.addPass(std::move(inliner));
    manager.run(module, modules_);
  }

 private:
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graph_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

void promote_variables(llvm::Module& module) {
  Passes().run("function(lower-expect,sroa<modify-cfg>)", module);
}

void inline_accessors(llvm::Module& module) {
  Passes().run("function(cut-long-blocks),always-inline", module);
}

void optimize_for_kernels(llvm::Module& module) {
  Passes passes;
  passes.run(early_passes, module);
  passes.run_inliner(module);
  passes.run(late_passes, module);
  // A second run sees what the first uncovered: constant arguments, and direct calls.
  passes.run_inliner(module);
  passes.run("globaldce,function(lower-expect)", module);
}

void remove_unused_globals(llvm::Module& module) { Passes().run("globaldce", module); }

void optimize_lowered(llvm::Module& module) {
  Passes passes;
  passes.run("globaldce,function(simplifycfg),deadargelim", module);
  passes.run_inliner(module);
  passes.run("globaldce", module);
}

void join_equal_branches(llvm::Function& function) {
  Passes().run(
      "instsimplify,early-cse,simplifycfg<hoist-common-insts>,instsimplify,simplifycfg,adce",
      function);
}

void join_loop_entries(llvm::Function& function) {
  Passes().run("unreachableblockelim,break-crit-edges,fix-irreducible", function);
}

void scalarize(llvm::Module& module) {
  Passes().run("function(expand-reductions,scalarizer<load-store>,dce)", module);
}

void normalize_loops(llvm::Module& module) {
  Passes().run("function(dce,loop-simplify,lcssa)", module);
}

}  // namespace kiln::frontend
