#include "runtime/kernels/native/stored_kernel.hpp"

#include "ir/binary.hpp"
#include "support/archive.hpp"

namespace kiln::runtime {
namespace {

/// Passes all of a KernelCode through an archive, so that whatever `generate` leaves there is kept.
struct CodeArchive {
  Archive& archive;
  const StoredKernel::PlanArchiver& archive_plan;

  void operator()(auto&... members) const { (pass(members), ...); }

  void pass(auto& member) const { archive(member); }
  void pass(std::any& plan) const { archive_plan(archive, plan); }
  void pass(decltype(KernelCode::registered)& /*of_this_process*/) const {}

  void pass(ir::Module& module) const {
    std::string bytes = archive.is_reading() ? "" : ir::encode(module);
    archive(bytes);
    if (archive.is_reading()) module = ir::decode(bytes);
    archive(module.group_size);
  }
};

void pass(const StoredKernel& kernel, const CodeArchive& through) {
  visit_members(kernel.code, through);
  through.archive(kernel.source, kernel.needs);
}

}  // namespace

std::string StoredKernel::write(const PlanArchiver& archive_plan) const {
  Archive archive;
  pass(*this, {archive, archive_plan});
  return archive.take();
}

void StoredKernel::read(std::string_view bytes, const PlanArchiver& archive_plan) const {
  Archive archive(bytes);
  pass(*this, {archive, archive_plan});
}

}  // namespace kiln::runtime
