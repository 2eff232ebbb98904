#include "frontend/compiler.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "frontend/accesses/summarize.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/constants.hpp"
#include "frontend/extract/kernel_records.hpp"
#include "frontend/extract/places.hpp"
#include "frontend/optimize/llvm_passes.hpp"
#include "frontend/pipeline.hpp"
#include "frontend/prepare/checks.hpp"
#include "frontend/prepare/prepare.hpp"
#include "frontend/rules/memory_rules.hpp"
#include "frontend/rules/rules.hpp"
#include "frontend/shader_needs.hpp"
#include "image/divisors.hpp"
#include "ir/binary.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/read_in_place.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

/// Nothing else points to the arguments. LLVM sees for itself whether they are only read.
void describe_arguments(llvm::Function& entry, const ArgumentLayout& layout) {
  entry.removeFnAttr(llvm::Attribute::AlwaysInline);
  entry.addParamAttr(0, llvm::Attribute::NoAlias);
  entry.addDereferenceableParamAttr(0, layout.size);
}

/// The threads share the arguments, so one that changes them must work on a copy.
void copy_arguments(llvm::Function& entry, const ArgumentLayout& layout) {
  llvm::IRBuilder<> build(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  llvm::AllocaInst* copy = build.CreateAlloca(llvm::ArrayType::get(build.getInt8Ty(), layout.size));
  const llvm::Align alignment(layout.alignment);
  copy->setAlignment(alignment);
  entry.getArg(0)->replaceAllUsesWith(copy);
  build.CreateMemCpy(copy, alignment, entry.getArg(0), alignment, layout.size);
}

void finish(ir::Module& module) {
  try {
    ir::validate(module);
  } catch (const MalformedInput& error) {
    throw InternalError(format("the front end made invalid IR, {}", error.what()));
  }
  passes::Runner runner(module);
  passes::clean_up(runner);
  if (runner.run<passes::read_arguments_in_place>()) passes::clean_up(runner);
}

/// Also gives the `summary` of its accesses, if there is a place for that.
std::string compile_variant(llvm::Module& extracted, const Arguments& arguments,
                            const ir::Module& builtins, AccessSummary* summary = nullptr) {
  optimize_and_check(extracted, arguments, builtins);
  llvm::Function& entry = *extracted.getFunction("kernel");
  if (may_write_arguments(reachable_from(entry), arguments)) {
    copy_arguments(entry, arguments.layout);
    optimize_for_kernels(extracted);
  }
  ir::Module module;
  Symbols symbols(module);
  translate(extracted, symbols, builtins, &arguments.layout);
  if (summary != nullptr) *summary = summarize_accesses(symbols, arguments.layout);
  finish(module);
  return ir::encode(module);
}

std::string fingerprint(const llvm::Module& extracted, const Arguments& arguments) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << extracted << arguments.layout.size << ' ' << arguments.layout.alignment;
  for (const std::uint32_t view : arguments.layout.views) out << " view " << view;
  for (const ByteRange& pointer : arguments.host_pointers) out << " pointer " << pointer.offset;
  if (const auto held = arguments.layout.held_bytes) out << " held " << *held;
  return text;
}

bool divides_by_variable(std::string_view encoded) {
  return std::ranges::any_of(ir::decode(encoded).functions, [](const ir::Function& function) {
    return function.contains([&](const ir::Instruction& each) {
      return passes::is_integer_division(each.op) && !function.constant(each.operands[1]);
    });
  });
}

void compile_kernel(FoundKernel& kernel, Program& program, Constants& constants,
                    const ir::Module& builtins, const Cache& cache) {
  if (kernel.arguments.has_view_in_union) {
    throw RuleError({"has a view inside a union, std::optional or std::variant among its arguments",
                     "pass the view directly; an empty one can stand for none"});
  }
  Extractor extractor(program, builtins, *kernel.entry->getParent(), std::ref(constants));
  describe_arguments(extractor.add_root(*kernel.entry, "kernel"), kernel.image.layout);
  const std::unique_ptr<llvm::Module> extracted = extractor.finish();

  try {
    refuse_groups_without_launch(*extracted);
  } catch (const RuleError&) {
    if (kernel.has_twin) return;  // Then the twin is the kernel, and this one is left without IR.
    throw;
  }

  if (extracted->getFunction("kiln_shared_array")) {
    const llvm::Function* stray = find_function_out_of_place(program, *kernel.entry);
    if (stray) kernel.image.function_out_of_place = readable_name(stray->getName());
  }

  const std::string parts = cache(fingerprint(*extracted, kernel.arguments), [&] {
    inline_intrinsics(*extracted);
    // Checks would hold the optimiser back, so the variant without them is compiled apart.
    const std::unique_ptr<llvm::Module> unchecked = llvm::CloneModule(*extracted);
    drop_checks(*unchecked);
    ByteWriter out;
    out.text(compile_variant(*unchecked, kernel.arguments, builtins));
    keep_checks(*extracted, kernel.arguments.layout);
    AccessSummary summary;
    out.text(compile_variant(*extracted, kernel.arguments, builtins, &summary));
    out.text(encode(std::move(summary)));
    return out.take();
  });
  ByteReader in(parts);
  kernel.image.ir = in.text();
  kernel.image.checked_ir = in.text();
  kernel.image.accesses = in.text();
  kernel.image.layout.divisor_bytes = divides_by_variable(kernel.image.ir) ? room_for_divisors : 0;
  kernel.image.layout.shader = find_shader_needs(kernel.image);
}

}  // namespace

CompiledKernels compile_kernels(const Sources& sources, const std::vector<std::size_t>& launchers,
                                const ir::Module& builtins, const Cache& cache) {
  Program program(sources);
  Constants constants(program, builtins);
  CompiledKernels result;
  std::map<std::pair<std::string, std::string>, std::size_t> seen;
  for (const std::size_t unit : launchers) {
    for (FoundKernel& kernel : find_kernels(program, unit)) {
      KernelImage& image = kernel.image;
      const auto [earlier, is_new] =
          seen.try_emplace({image.type_name, image.unit}, result.kernels.size());
      if (!is_new && image.unit.empty()) continue;
      try {
        compile_kernel(kernel, program, constants, builtins, cache);
        if (!is_new && result.kernels[earlier->second] != image) {
          throw RuleError({"cannot be told from another of the same name in another file",
                           "give one of the functions that hold them another name"});
        }
      } catch (const RuleError& error) {
        result.errors += RuleError(image.name, error.violations).what();
      }
      if (is_new) result.kernels.push_back(std::move(image));
    }
  }
  std::erase_if(result.kernels, [](const KernelImage& image) { return image.ir.empty(); });
  return result;
}

ir::Module compile_library(std::vector<Unit> units, std::string_view prefix) {
  Sources sources{std::move(units), {}};
  Program program(sources);
  ir::Module module;
  ir::Module declared;  // Builtins may call each other.
  std::vector<llvm::Function*> exported;
  for (std::size_t unit = 0; unit < program.unit_count(); ++unit) {
    for (llvm::GlobalValue& symbol : program.unit(unit).global_values()) {
      if (symbol.isDeclaration() || symbol.hasLocalLinkage()) continue;
      sources.definitions.emplace(symbol.getName(), unit);
      if (!symbol.getName().starts_with(prefix)) continue;
      exported.push_back(llvm::cast<llvm::Function>(&symbol));
      declared.functions[declared.functions.add({})].name = symbol.getName().substr(prefix.size());
    }
  }

  Constants constants(program, declared);
  Extractor extractor(program, declared, program.unit(0), std::ref(constants));
  for (llvm::Function* function : exported)
    extractor.add_root(*function, function->getName().str());
  const std::unique_ptr<llvm::Module> extracted = extractor.finish();
  inline_intrinsics(*extracted);
  optimize_and_check(*extracted, {}, declared);
  Symbols symbols(module);
  translate(*extracted, symbols, declared);
  for (ir::Function& function : module.functions) {
    if (function.name.starts_with(prefix)) function.name.erase(0, prefix.size());
  }
  finish(module);
  return module;
}

}  // namespace kiln::frontend
