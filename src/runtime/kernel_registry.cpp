#include "runtime/kernel_registry.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "kiln/error.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

struct Registry {
  std::mutex mutex;
  // By contents, since a shared library that is unloaded may leave its address to another.
  std::map<std::string, KernelTable, std::less<>> tables;
  std::deque<RegisteredKernel> kernels;
};

Registry& registry() {
  // Never destroyed, since the destructor of a user's global may still launch.
  static auto* const instance = new Registry;
  return *instance;
}

constexpr std::string_view how_to_build =
    "Compile and link with kilnc, as in `kilnc clang++ app.cpp -o app`, or call "
    "kiln_add_kernels(target) in CMake";

const KernelImage* find_image(const detail::KernelRecord& record) {
  const KernelTable& table = decoded_table(record.table);
  for (const std::string_view unit : {record.unit, ""}) {
    for (const KernelImage& image : table.kernels) {
      if (image.type_name == record.type->name() && image.unit == unit) return &image;
    }
  }
  return nullptr;
}

}  // namespace

const KernelTable& decoded_table(const char* embedded) {
  if (embedded == nullptr) {
    throw MissingKernel(
        format("this program was linked without kilnc, so it has no kernels. {}", how_to_build));
  }
  const std::lock_guard lock(registry().mutex);
  auto& tables = registry().tables;
  try {
    const std::string_view bytes = table_bytes(embedded);
    if (const auto known = tables.find(bytes); known != tables.end()) return known->second;
    return tables.emplace(bytes, decode_table(bytes)).first->second;
  } catch (const MalformedInput& error) {
    throw MissingKernel(
        format("this program's kernels cannot be read: {}. Link it with the kilnc that came with "
               "its libkiln",
               error.what()));
  }
}

std::string_view find_ready_made(std::string_view key) {
  const std::lock_guard lock(registry().mutex);
  for (const auto& [bytes, table] : registry().tables) {
    for (const ReadyMade& code : table.ready_made) {
      if (code.key == key) return code.product;
    }
  }
  return {};
}

const RegisteredKernel& registered(detail::KernelRecord& record) {
  if (const RegisteredKernel* known = record.registered) return *known;
  const KernelImage* image = find_image(record);
  if (image == nullptr) {
    throw MissingKernel(format("{} was compiled without kilnc, so its kernels are missing. {}",
                               record.unit, how_to_build));
  }
  const std::string& builtins = decoded_table(record.table).builtins;
  const std::lock_guard lock(registry().mutex);
  if (record.registered == nullptr) {
    registry().kernels.emplace_back(*image, builtins, record.entry, record.symbols);
    record.registered = &registry().kernels.back();
  }
  return *record.registered;
}

}  // namespace kiln::runtime

kiln::detail::RegisteredKernel::RegisteredKernel(const KernelImage& its_image,
                                                 std::string_view its_builtins,
                                                 void (*entry)(const void* arguments),
                                                 const void* const* symbols)
    : image(its_image),
      builtins(its_builtins),
      host_entry(entry),
      host_symbols(symbols),
      accesses(decode_summary(image.accesses)) {
  for (const Formula& formula : accesses.formulas) {
    if (formula.op != ir::Op::load) continue;
    steering_arguments.push_back({static_cast<std::uint32_t>(formula.immediate), formula.width});
  }
}

bool kiln::detail::has_code(const KernelRecord& record) {
  return runtime::find_image(record) != nullptr;
}
