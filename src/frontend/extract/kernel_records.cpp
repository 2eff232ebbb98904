#include "frontend/extract/kernel_records.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

enum RecordField : std::uint8_t { type_field, unit_field, entry_field, probe_field };

/// Walks the in-memory type of the arguments. Loads would not reveal a view that is picked from an
/// array at run time.
class ArgumentWalker {
 public:
  ArgumentWalker(const Program& program, const llvm::DataLayout& data)
      : program_(program), data_(data) {}

  Arguments run(llvm::Type* type) {
    found_.layout.size = found_.layout.given_size = size_of(type);
    found_.layout.alignment = data_.getABITypeAlign(type).value();
    visit(type, 0, {});
    return found_;
  }

 private:
  struct Context {
    bool in_union = false;
    bool specialized = false;
  };

  std::uint32_t size_of(llvm::Type* type) const { return data_.getTypeAllocSize(type); }

  void visit(llvm::Type* type, std::uint32_t offset, Context context) {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      return visit_struct(record, offset, context);
    }
    if (type->isPointerTy()) found_.host_pointers.push_back({offset, size_of(type)});
    auto* array = llvm::dyn_cast<llvm::ArrayType>(type);
    if (array && !array->getElementType()->isIntegerTy() &&
        !array->getElementType()->isFloatingPointTy()) {
      for (std::uint32_t index = 0; index < array->getNumElements(); ++index) {
        visit(array->getElementType(), offset + index * size_of(array->getElementType()), context);
      }
    } else if (context.specialized) {
      add_specialized({offset, static_cast<std::uint32_t>(data_.getTypeStoreSize(type))});
    }
  }

  void visit_struct(llvm::StructType* type, std::uint32_t offset, Context context) {
    const std::string_view name = program_.name_of(*type);
    const auto is = [&](std::string_view wanted) {  // Clang adds suffixes such as ".12".
      return name.starts_with(wanted) && (name == wanted || name[wanted.size()] == '.');
    };
    if (is("struct.kiln::detail::ViewOrigin")) {
      found_.layout.views.push_back(offset);
      found_.has_view_in_union |= context.in_union;
      return;
    }
    if (is("struct.kiln::detail::MirrorOrigin")) {
      found_.layout.mirrors.push_back(offset);
      add_specialized(size_of_constants(offset));
    }
    if (is("struct.kiln::detail::Stride")) return found_.layout.strides.push_back(offset);
    if (is("struct.kiln::detail::HeldBytes")) {
      found_.layout.held_bytes = found_.layout.held_bytes.value_or(offset);
      return;
    }
    context.in_union |= name.starts_with("union.");
    context.specialized |= is("struct.kiln::detail::SpecializedValue");
    const llvm::StructLayout* layout = data_.getStructLayout(type);
    for (unsigned index = 0; index < type->getNumElements(); ++index) {
      visit(type->getElementType(index), offset + layout->getElementOffset(index), context);
    }
  }

  void add_specialized(ByteRange range) {
    std::vector<ByteRange>& ranges = found_.layout.specialized;
    if (!ranges.empty() && ranges.back().offset + ranges.back().size == range.offset) {
      ranges.back().size += range.size;
    } else {
      ranges.push_back(range);
    }
  }

  const Program& program_;
  const llvm::DataLayout& data_;
  Arguments found_;
};

llvm::Type* probed_type(llvm::Function& probe) {
  for (llvm::Instruction& instruction : llvm::instructions(probe)) {
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      return step->getSourceElementType();
    }
  }
  throw InternalError("a kernel's layout probe has no pointer arithmetic");
}

/// The function or call operator that the headers' wrappers end up calling.
llvm::Function& users_kernel(llvm::Function& wrapper) {
  Program::read(wrapper);
  llvm::Function* kernel = nullptr;
  for (llvm::Instruction& instruction : llvm::instructions(wrapper)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    // Its arguments are made before it, and only destructors and instrumentation come after.
    if (callee && !callee->isIntrinsic() && !callee->getName().starts_with("__") &&
        readable_name(callee->getName()).find('~') == std::string::npos) {
      kernel = callee;
    }
  }
  if (!kernel) return wrapper;
  const std::string name = readable_name(kernel->getName());
  const bool wraps = name == "kiln::detail::Slots::call" ||
                     name == "kiln::detail::OverShare::operator()" ||
                     name == "kiln::detail::FunctionKernel::operator()";
  Program::read(*kernel);
  return wraps ? users_kernel(*kernel) : *kernel;
}

std::string display_name(const llvm::Function& kernel) {
  std::string name = readable_name(kernel.getName());
  constexpr std::string_view call_operator = "::operator()";
  if (name.ends_with(call_operator)) name.resize(name.size() - call_operator.size());
  const llvm::DISubprogram* source = kernel.getSubprogram();
  if (name != "lambda" || !source) return name;
  return format("lambda at {}:{}", llvm::sys::path::filename(source->getFilename()).str(),
                source->getLine());
}

bool is_over_groups(const FoundKernel& kernel) {
  return cpp_abi::is(cpp_abi::Kind::entry_over_groups, kernel.image.type_name);
}

}  // namespace

FoundKernel read_record(Program& program, llvm::GlobalVariable& record) {
  const auto field = [&](RecordField index) {
    return record.getInitializer()->getAggregateElement(index)->stripPointerCasts();
  };
  const auto function = [&](RecordField index) {
    return llvm::cast<llvm::Function>(
        &program.resolve(*llvm::cast<llvm::GlobalValue>(field(index))));
  };
  FoundKernel kernel{{}, function(entry_field), {}};
  kernel.image.type_name = cpp_abi::type_name(field(type_field)->getName());
  if (record.hasLocalLinkage()) {
    llvm::StringRef unit;
    ensure(llvm::getConstantStringInfo(field(unit_field), unit), "a record names its unit");
    kernel.image.unit = unit;
  }
  kernel.users_function = &users_kernel(*kernel.entry);
  kernel.image.name = display_name(*kernel.users_function);
  kernel.layout_probe = function(probe_field);
  kernel.arguments =
      ArgumentWalker(program, record.getDataLayout()).run(probed_type(*kernel.layout_probe));
  kernel.image.layout = kernel.arguments.layout;
  return kernel;
}

std::vector<FoundKernel> find_kernels(Program& program, std::size_t unit) {
  std::vector<FoundKernel> kernels;
  for (llvm::GlobalVariable& global : program.unit(unit).globals()) {
    if (cpp_abi::is(cpp_abi::Kind::kernel_record, global.getName()) && global.hasInitializer()) {
      kernels.push_back(read_record(program, global));
    }
  }
  for (FoundKernel& kernel : kernels) {
    kernel.has_twin = std::ranges::any_of(kernels, [&](const FoundKernel& other) {
      return other.users_function == kernel.users_function && is_over_groups(other) &&
             !is_over_groups(kernel);
    });
  }
  return kernels;
}

}  // namespace kiln::frontend
