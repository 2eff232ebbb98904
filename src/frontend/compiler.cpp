#include "frontend/compiler.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "frontend/accesses/summarize.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/constants.hpp"
#include "frontend/device_needs.hpp"
#include "frontend/extract/kernel_records.hpp"
#include "frontend/extract/places.hpp"
#include "frontend/lower/language.hpp"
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

/// The allocator's are not the program's.
bool has_thread_locals(const llvm::Module& module) {
  return llvm::any_of(module.globals(), [](const llvm::GlobalVariable& global) {
    return global.hasAttribute(thread_attribute) &&
           !global.getAttribute(name_attribute).getValueAsString().starts_with("kiln::");
  });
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

/// Thrown where a kernel turns out to need symbols that are the host's.
struct MeetsHostCode {};

/// Adds to `use`. Also gives the `summary` of its accesses, if there is a place for that.
std::string compile_variant(llvm::Module& extracted, const Arguments& arguments,
                            const ir::Module& builtins, LanguageUse& use,
                            AccessSummary* summary = nullptr) {
  llvm::Function& entry = *extracted.getFunction("kernel");
  optimize(extracted, builtins);
  use.indirect_calls |= make_calls_direct(entry, arguments);
  if (!arguments.has_host_symbols && meets_host_code(entry, arguments)) throw MeetsHostCode{};
  check_and_settle(entry, arguments, builtins);
  if (may_write_arguments(reachable_from(entry), arguments)) {
    copy_arguments(entry, arguments.layout);
    optimize_for_kernels(extracted);
  }
  use |= lower_language(entry, arguments);

  ir::Module module;
  Symbols symbols(module);
  translate(extracted, symbols, builtins, &arguments.layout);
  if (summary != nullptr) *summary = summarize_accesses(symbols, arguments.layout);
  finish(module);
  return ir::encode(module);
}

/// Both variants, their summary and what they use. Empty if the kernel meets the host's code.
std::string compile_variants(llvm::Module& extracted, const Arguments& arguments,
                             const ir::Module& builtins) try {
  LanguageUse use{.thread_locals = has_thread_locals(extracted)};
  inline_intrinsics(extracted);
  // Checks would hold the optimiser back, so the variant without them is compiled apart.
  const std::unique_ptr<llvm::Module> unchecked = llvm::CloneModule(extracted);
  drop_checks(*unchecked);
  ByteWriter out;
  out.text(compile_variant(*unchecked, arguments, builtins, use));
  keep_checks(extracted, arguments.layout);
  AccessSummary summary;
  out.text(compile_variant(extracted, arguments, builtins, use, &summary));
  out.text(encode(std::move(summary)));
  out.number(use.bits());
  return out.take();
} catch (const MeetsHostCode&) {
  return "";
}

std::string fingerprint(const llvm::Module& extracted, const Arguments& arguments) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << extracted << arguments.layout.size << ' ' << arguments.layout.alignment;
  for (const std::uint32_t view : arguments.layout.views) out << " view " << view;
  for (const ByteRange& pointer : arguments.host_pointers) out << " pointer " << pointer.offset;
  for (const std::uint32_t mirror : arguments.layout.mirrors) out << " mirror " << mirror;
  if (arguments.has_host_symbols) out << " symbols " << arguments.layout.symbols.offset;
  if (const auto held = arguments.layout.held_bytes) out << " held " << *held;
  return text;
}

bool divides_by_variable(const ir::Module& module) {
  return std::ranges::any_of(module.functions, [](const ir::Function& function) {
    return function.contains([&](const ir::Instruction& each) {
      return passes::is_integer_division(each.op) && !function.constant(each.operands[1]);
    });
  });
}

/// They follow the user's arguments.
void add_host_symbols(FoundKernel& kernel, const Extractor& extractor, const Program& program) {
  for (const llvm::GlobalObject* symbol : extractor.symbols()) {
    HostSymbol& added = kernel.host_symbols.emplace_back(symbol->getName().str(),
                                                         llvm::isa<llvm::Function>(symbol));
    if (symbol->hasLocalLinkage()) added.unit = program.index_of(*symbol->getParent());
  }
  ArgumentLayout& layout = kernel.arguments.layout;
  layout.symbols = layout.append(kernel.host_symbols.size() * sizeof(std::uint64_t));
}

void compile_kernel(FoundKernel& kernel, Program& program, Constants& constants,
                    const ir::Module& builtins, const Cache& cache) {
  if (kernel.arguments.has_view_in_union) {
    throw RuleError({"has a view inside a union, std::optional or std::variant among its arguments",
                     "pass the view directly; an empty one can stand for none"});
  }
  Arguments& arguments = kernel.arguments;
  Extractor extractor(program, builtins, *kernel.entry->getParent(), std::ref(constants));
  arguments.has_host_symbols |= !arguments.layout.mirrors.empty();
  if (arguments.has_host_symbols) extractor.add_host_targets();
  llvm::Function& entry = extractor.add_root(*kernel.entry, "kernel");
  const std::unique_ptr<llvm::Module> extracted = extractor.finish();
  if (arguments.has_host_symbols) add_host_symbols(kernel, extractor, program);
  describe_arguments(entry, arguments.layout);
  refuse_groups_without_launch(entry);

  if (extracted->getFunction("kiln_shared_array")) {
    const llvm::Function* stray = find_function_out_of_place(program, *kernel.entry);
    if (stray) kernel.image.function_out_of_place = readable_name(stray->getName());
  }

  const std::string parts = cache(fingerprint(*extracted, arguments), [&] {
    return compile_variants(*extracted, arguments, builtins);
  });
  if (parts.empty()) {
    arguments.has_host_symbols = true;
    return compile_kernel(kernel, program, constants, builtins, cache);
  }
  kernel.image.layout = arguments.layout;
  ByteReader in(parts);
  kernel.image.ir = in.text();
  kernel.image.checked_ir = in.text();
  kernel.image.accesses = in.text();
  kernel.image.uses = LanguageUse::from_bits(in.word());
  if (kernel.image.uses.stack || kernel.image.uses.heap) kernel.image.layout.add_scratch();
  const ir::Module module = ir::decode(kernel.image.ir);
  kernel.image.needs = find_device_needs(module);
  kernel.image.layout.divisor_bytes = divides_by_variable(module) ? room_for_divisors : 0;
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
        if (!is_new) image.first_symbol = result.kernels[earlier->second].first_symbol;
        if (!is_new && result.kernels[earlier->second] != image) {
          throw RuleError({"cannot be told from another of the same name in another file",
                           "give one of the functions that hold them another name"});
        }
      } catch (const RuleError& error) {
        // If its twin breaks no rule, that is the kernel, and this one is left without IR.
        if (!kernel.has_twin) result.errors += RuleError(image.name, error.violations).what();
      }
      if (!is_new) continue;
      image.first_symbol = static_cast<std::uint32_t>(result.host_symbols.size());
      llvm::append_range(result.host_symbols, kernel.host_symbols);
      result.kernels.push_back(std::move(image));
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
  optimize(*extracted, declared);
  check_each_root(*extracted, declared);
  Symbols symbols(module);
  translate(*extracted, symbols, declared);
  for (ir::Function& function : module.functions) {
    if (function.name.starts_with(prefix)) function.name.erase(0, prefix.size());
  }
  finish(module);
  return module;
}

}  // namespace kiln::frontend
