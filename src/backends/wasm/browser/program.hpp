#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "backends/wasm/browser/heap.hpp"
#include "runtime/backend.hpp"
#include "targets/wasm/pipeline.hpp"

namespace kiln::wasm {

/// What an accelerator's queues and kernels all work on.
struct Machine {
  Machine(int worker_count, bool shared) : workers(worker_count), pool(worker_count, shared) {}

  int workers;
  Pool pool;
  Heap heap{pool};
  std::uint32_t programs_loaded = 0;

  /// One launch runs at a time, so all use the same stacks. Null until one needs them.
  std::unique_ptr<Block> stacks{};
  std::uint64_t stacks_bytes = 0;
};

/// A kernel's data and its code, in the machine's memory. Each worker compiles it from there.
class LoadedProgram final : public runtime::Program {
 public:
  LoadedProgram(Machine& machine, const Code& code, const std::string& binary);

  void launch(const runtime::Launch& launch) const;

 private:
  std::int64_t chunk_for(std::int64_t count, bool over_groups) const;
  std::uint64_t find_stacks(std::uint64_t pitch) const;

  Machine& machine_;
  std::string name_;
  Plan plan_;
  std::uint32_t number_;
  std::size_t code_bytes_;
  Block image_;
};

}  // namespace kiln::wasm
