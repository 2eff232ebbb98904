#include <llvm/AsmParser/Parser.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <memory>
#include <string>

#include "backends/cpu/module/abi.hpp"
#include "backends/cpu/module/optimize.hpp"

/// Each kernel has a JIT of its own, so compilations share nothing and release frees everything.
struct KilnCpuCode {
  std::unique_ptr<llvm::orc::LLJIT> jit;
  std::string errors;  ///< What the JIT reports besides the failure of a call.
};

namespace kiln::cpu {
namespace {

using llvm::Expected;
using llvm::orc::JITTargetMachineBuilder;
using llvm::orc::ThreadSafeModule;

Expected<ThreadSafeModule> parse_and_optimize(const char* text, JITTargetMachineBuilder host) {
  auto machine = host.createTargetMachine();
  if (!machine) return machine.takeError();

  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("kernel", *context);
  module->setTargetTriple((*machine)->getTargetTriple());
  module->setDataLayout((*machine)->createDataLayout());

  std::string problems;
  llvm::raw_string_ostream stream(problems);
  llvm::SMDiagnostic diagnostic;
  if (llvm::parseAssemblyInto({text, "kernel"}, module.get(), nullptr, diagnostic)) {
    diagnostic.print(nullptr, stream, /*ShowColors=*/false);
    return llvm::createStringError(problems);
  }
  if (llvm::verifyModule(*module, &stream)) return llvm::createStringError(problems);
  optimize(*module, **machine);
  return ThreadSafeModule(std::move(module), std::move(context));
}

Expected<void*> compile_into(KilnCpuCode& code, const char* text, const char* entry_name) {
  auto host = JITTargetMachineBuilder::detectHost();
  if (!host) return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  host->setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Standard;  // Only llvm.fmuladd fuses.

  auto module = parse_and_optimize(text, *host);
  if (!module) return module.takeError();
  auto jit = llvm::orc::LLJITBuilder()
                 .setJITTargetMachineBuilder(std::move(*host))
                 .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                 .create();
  if (!jit) return jit.takeError();
  code.jit = std::move(*jit);
  code.jit->getExecutionSession().setErrorReporter(
      [&code](llvm::Error error) { code.errors += llvm::toString(std::move(error)) + "\n"; });
  if (llvm::Error error = code.jit->addIRModule(std::move(*module))) return error;
  auto entry = code.jit->lookup(entry_name);
  if (!entry) return entry.takeError();
  return entry->toPtr<void*>();
}

KilnCpuCode* compile(const char* text, const char* entry_name, void** entry,
                     void (*report)(void*, const char*), void* context) {
  auto code = std::make_unique<KilnCpuCode>();
  Expected<void*> address = compile_into(*code, text, entry_name);
  if (!address) {
    report(context, (code->errors + llvm::toString(address.takeError())).c_str());
    return nullptr;
  }
  *entry = *address;
  return code.release();
}

void release(KilnCpuCode* code) {
  code->jit.reset();  // First, since it may report errors as it goes.
  delete code;
}

const char* host_architecture() {
  static const std::string name = llvm::sys::getHostCPUName().str();
  return name.c_str();
}

KilnCpuModule start() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  return {module_abi_version, "LLVM " LLVM_VERSION_STRING, host_architecture, compile, release};
}

}  // namespace
}  // namespace kiln::cpu

const KilnCpuModule* kiln_cpu_module() {
  static const KilnCpuModule module = kiln::cpu::start();
  return &module;
}
