#include "frontend/llvm_testing.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <stdexcept>

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/optimize/exclusive_calls.hpp"
#include "frontend/optimize/llvm_passes.hpp"
#include "frontend/pipeline.hpp"
#include "frontend/prepare/scope_exits.hpp"
#include "frontend/rules/rules.hpp"
#include "ir/interpret.hpp"
#include "support/ir_testing.hpp"

namespace kiln::testing {
namespace {

constexpr std::string_view host_layout = "target datalayout = \"e-i64:64-i128:128-n32-S128\"\n";

const ir::Module& builtins() {
  static const ir::Module module = ir::parse("function @sinf(%x: f32) -> (f32)");
  return module;
}

/// A module as the extractor would leave it, in which each symbol carries its name for people.
class Extracted {
 public:
  explicit Extracted(std::string_view text) {
    std::string source(text.find("target datalayout") == std::string_view::npos ? host_layout : "");
    source += text;
    std::string problems;
    llvm::raw_string_ostream out(problems);
    llvm::SMDiagnostic diagnostic;
    module_ = llvm::parseAssemblyString(source, diagnostic, context_);
    if (!module_) diagnostic.print("the test's LLVM IR", out);
    if (!module_ || llvm::verifyModule(*module_, &out)) throw std::invalid_argument(problems);
    for (llvm::Function& function : *module_) {
      function.addFnAttr(frontend::name_attribute, function.getName());
    }
    for (llvm::GlobalVariable& global : module_->globals()) {
      global.addAttribute(frontend::name_attribute, global.getName());
    }
  }

  void enforce_rules(const frontend::Arguments& arguments) {
    frontend::describe_known_functions(*module_, builtins());
    frontend::enforce_rules(*module_->getFunction("kernel"), arguments, builtins());
  }

  void straighten() {
    for (llvm::Function& function : *module_) frontend::straighten_scope_exits(function);
    frontend::promote_variables(*module_);
  }

  void merge_calls() {
    frontend::merge_exclusive_calls(*module_->getFunction("f"), *module_->getFunction("callee"));
  }

  ir::Module translate() {
    ir::Module result;
    frontend::Symbols symbols(result);
    frontend::translate(*module_, symbols, builtins());
    ir::validate(result);
    return result;
  }

 private:
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace

ir::Module translated(std::string_view llvm_text) { return Extracted(llvm_text).translate(); }

ir::Module straightened_and_translated(std::string_view llvm_text) {
  Extracted extracted(llvm_text);
  extracted.straighten();
  return extracted.translate();
}

ir::Module merged_and_translated(std::string_view llvm_text) {
  Extracted extracted(llvm_text);
  extracted.merge_calls();
  return extracted.translate();
}

void expect_translation(std::string_view llvm_text, std::string_view kiln_text) {
  EXPECT_EQ(ir::print(translated(llvm_text)), ir::print(ir::parse(kiln_text)));
}

std::vector<std::uint64_t> results_of(const ir::Module& module,
                                      const std::vector<std::uint64_t>& arguments) {
  const ir::FunctionId id = module.find_function("f");
  const ir::Function& function = module.functions[id];
  ir::Interpreter::Constants values;
  for (const ir::Value parameter : function.parameters) {
    values.push_back({function.type(parameter), arguments.at(values.size())});
  }
  std::vector<std::uint64_t> results;
  for (const ir::Constant result : ir::Interpreter(module).call(id, values)) {
    results.push_back(result.bits);
  }
  return results;
}

std::vector<std::string> refusals(std::string_view llvm_text,
                                  const frontend::Arguments& arguments) {
  std::vector<std::string> causes;
  try {
    Extracted extracted(llvm_text);
    extracted.enforce_rules(arguments);
    extracted.translate();
  } catch (const frontend::RuleError& error) {
    for (const frontend::Violation& violation : error.violations) causes.push_back(violation.cause);
  }
  return causes;
}

ir::Module checked_and_translated(std::string_view llvm_text) {
  Extracted extracted(llvm_text);
  extracted.enforce_rules({});
  return extracted.translate();
}

}  // namespace kiln::testing
