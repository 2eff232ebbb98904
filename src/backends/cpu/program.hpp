#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "backends/cpu/module/abi.hpp"
#include "backends/cpu/pacer.hpp"
#include "runtime/backend.hpp"
#include "targets/cpu/pipeline.hpp"
#include "targets/cpu/printer.hpp"

namespace kiln::cpu {

/// A kernel as machine code.
class CompiledKernel final : public runtime::Program {
 public:
  /// `object` is empty, or what `binary` gave for this code.
  CompiledKernel(const KilnCpuModule& compiler, const Code& code, std::string object);

  /// Runs every index, on all cores if there is enough work, and returns when they are done.
  void run(const runtime::Launch& launch) const;
  std::string binary() const override { return object_; }

 private:
  /// Runs indices by their position in a walk over the extent that has x innermost.
  void run_range(const runtime::Launch& launch, std::int64_t begin, std::int64_t end) const;

  std::string name_;
  Plan plan_;
  mutable Pacer pacer_;
  std::string object_;
  std::unique_ptr<KilnCpuCode, void (*)(KilnCpuCode*)> code_;
  RowFunction* run_row_ = nullptr;
};

}  // namespace kiln::cpu
