#pragma once

#include <cstdint>
#include <string>

#include "backends/cpu/loaded_code.hpp"
#include "backends/cpu/pacer.hpp"
#include "runtime/backend.hpp"

namespace kiln::cpu {

/// A kernel as machine code.
class CompiledKernel final : public runtime::Program {
 public:
  CompiledKernel(const Code& code, LoadedCode loaded);

  /// Runs every index, on all cores if there is enough work, and returns when they are done.
  void run(const runtime::Launch& launch) const;
  std::string binary() const override { return code_.object; }

 private:
  /// Runs indices by their position in a walk over the extent that has x innermost.
  void run_range(const runtime::Launch& launch, std::int64_t begin, std::int64_t end) const;

  std::string name_;
  std::uint64_t scratch_bytes_;
  std::uint32_t scratch_alignment_;
  mutable Pacer pacer_;
  LoadedCode code_;
};

}  // namespace kiln::cpu
