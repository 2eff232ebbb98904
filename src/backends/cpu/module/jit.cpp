#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <memory>
#include <set>
#include <string>

#include "backends/cpu/module/abi.hpp"
#include "backends/cpu/module/cut_functions.hpp"
#include "backends/cpu/module/optimize.hpp"
#include "backends/cpu/module/skip_empty_masks.hpp"

/// Each kernel has a JIT of its own, so compilations share nothing and release frees everything.
struct KilnCpuCode {
  std::unique_ptr<llvm::orc::LLJIT> jit;
  std::string errors;  ///< What the JIT reports besides the failure of a call.
};

namespace kiln::cpu {
namespace {

using llvm::Expected;
using llvm::orc::JITTargetMachineBuilder;
using Object = std::unique_ptr<llvm::MemoryBuffer>;

Expected<JITTargetMachineBuilder> describe_host() {
  auto host = JITTargetMachineBuilder::detectHost();
  if (!host) return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  host->setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Standard;  // Only llvm.fmuladd fuses.
  return host;
}

Expected<Object> make_object(const char* text) {
  auto host = describe_host();
  if (!host) return host.takeError();
  auto machine = host->createTargetMachine();
  if (!machine) return machine.takeError();

  llvm::LLVMContext context;
  auto module = std::make_unique<llvm::Module>("kernel", context);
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
  cut_long_functions(*module);
  optimize(*module, **machine);
  skip_empty_masks(*module);
  return llvm::orc::SimpleCompiler(**machine)(*module);
}

Expected<void*> link_into(KilnCpuCode& code, llvm::StringRef object, const char* entry_name) {
  auto host = describe_host();
  if (!host) return host.takeError();
  auto jit = llvm::orc::LLJITBuilder()
                 .setJITTargetMachineBuilder(std::move(*host))
                 .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                 .create();
  if (!jit) return jit.takeError();
  code.jit = std::move(*jit);
  code.jit->getExecutionSession().setErrorReporter(
      [&code](llvm::Error error) { code.errors += llvm::toString(std::move(error)) + "\n"; });
  if (llvm::Error error = code.jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object))) {
    return error;
  }
  auto entry = code.jit->lookup(entry_name);
  if (!entry) return entry.takeError();
  return entry->toPtr<void*>();
}

bool compile(const char* text, KilnCpuModule::Take take, void* context) {
  Expected<Object> object = make_object(text);
  if (object) {
    take(context, (*object)->getBufferStart(), (*object)->getBufferSize());
    return true;
  }
  const std::string reason = llvm::toString(object.takeError());
  take(context, reason.data(), reason.size());
  return false;
}

KilnCpuCode* load(const char* object, std::size_t size, const char* entry_name, void** entry,
                  KilnCpuModule::Take take, void* context) {
  auto code = std::make_unique<KilnCpuCode>();
  Expected<void*> address = link_into(*code, {object, size}, entry_name);
  if (!address) {
    const std::string reason = code->errors + llvm::toString(address.takeError());
    take(context, reason.data(), reason.size());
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

const char* host_features() {
  static const std::string list = [] {
    std::set<std::string> names;
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      if (feature.getValue()) names.insert(feature.getKey().str());
    }
    return llvm::join(names, ",");
  }();
  return list.c_str();
}

KilnCpuModule start() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  return {module_abi_version,
          "LLVM " LLVM_VERSION_STRING,
          host_architecture,
          host_features,
          compile,
          load,
          release};
}

}  // namespace
}  // namespace kiln::cpu

const KilnCpuModule* kiln_cpu_module() {
  static const KilnCpuModule module = kiln::cpu::start();
  return &module;
}

/// The module is never unloaded, and its globals are never destroyed. They would go before those of
/// the program, whose destructors may still launch.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*module*/) {
  return 0;
}
