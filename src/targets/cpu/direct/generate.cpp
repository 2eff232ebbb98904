#include "targets/cpu/direct/generate.hpp"

#include "kiln/error.hpp"
#include "targets/cpu/direct/arithmetic.hpp"
#include "targets/cpu/direct/place.hpp"
#include "targets/cpu/direct/select.hpp"

namespace kiln::cpu::direct {
namespace {

#if defined(__aarch64__)
const Processor& host = arm64;
constexpr auto assembler_for_host = assembler_for_arm64;
#else
const Processor& host = x86_64;
constexpr auto assembler_for_host = assembler_for_x86_64;
#endif

}  // namespace

passes::VectorTarget vectors_of(std::uint32_t lanes) {
  return {.lanes = lanes, .has_masked_runs = host.has_masked_runs, .computes = computes_on_vectors};
}

Generated generate(const ir::Module& module, std::uint32_t lanes) {
  Layout layout(module, lanes);
  std::vector<std::pair<ir::FunctionId, std::vector<Step>>> routines;
  std::size_t count = 0;
  for (const ir::FunctionId id : module.callees_first(module.entry)) {
    const Routine routine = select_steps(module, id, layout, host);
    const std::vector<Place> places = allocate_registers(routine, layout, host);
    routines.emplace_back(id, place_steps(routine, places, layout, host, id == module.entry));
    count += routines.back().second.size();
  }
  if (layout.frame_bytes + layout.data.size() > INT32_MAX / 2) {
    throw UnsupportedFeature(
        "a kernel has over a gigabyte of local variables and constants. Keep them in a buffer");
  }

  const auto assembler = assembler_for_host(std::move(layout.data), layout.labels, count);
  MachineCode code{.image = {}, .relocations = std::move(layout.relocations)};
  for (const auto& [id, steps] : routines) {
    code.entry = assembler->enter(layout.of(id).label, id == module.entry);  // That comes last.
    for (const Step& step : steps) assembler->encode(step);
    assembler->leave(id == module.entry);
  }
  code.image = assembler->finish();
  return {std::move(code), layout.frame_bytes, layout.frame_alignment};
}

}  // namespace kiln::cpu::direct
