#include "frontend/common/cpp_abi.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace kiln::frontend::cpp_abi {
namespace {

struct Start {
  Kind kind;
  StringLiteral text;
};

constexpr Start starts[]{
    {Kind::mangled, "_Z"},
    {Kind::standard_function, "_ZSt"},
    {Kind::standard_function, "_ZNSt"},
    {Kind::standard_function, "_ZNKSt"},
    {Kind::standard_function, "_Zn"},
    {Kind::standard_function, "_Zd"},
    {Kind::in_libcxx, "_ZNSt3__1"},
    {Kind::in_libcxx, "_ZNSt3__2"},
    {Kind::run_time_function, "__cxa_"},
    {Kind::operator_new, "_Znw"},
    {Kind::operator_new, "_Zna"},
    {Kind::operator_delete, "_Zdl"},
    {Kind::operator_delete, "_Zda"},
    {Kind::nothrow, "_ZSt7nothrow"},
    {Kind::inline_printf, "_Z6printfPKcz"},
    {Kind::inline_printf, "_ZL6printfPKcz"},
    {Kind::vtable, "_ZTV"},
    {Kind::standard_vtable, "_ZTVSt"},
    {Kind::standard_vtable, "_ZTVNSt"},
    {Kind::construction_vtable, "_ZTC"},
    {Kind::type_info, "_ZTI"},
    {Kind::type_info_vtable, "_ZTVN10__cxxabiv1"},
    {Kind::type_comparison, "_ZNKSt9type_infoeq"},
    {Kind::type_comparison, "_ZNKSt9type_infone"},
    {Kind::guard, "_ZGV"},
    {Kind::global_initialiser, "__cxx_global_var_init"},
    {Kind::global_array_destructor, "__cxx_global_array_dtor"},
    {Kind::thread_local_initialiser, "_ZTH"},
    {Kind::kernel_record, "_ZN4kiln6detail13kernel_recordI"},
    {Kind::export_record, "_ZN4kiln6detail13export_recordI"},
    {Kind::entry, "_ZN4kiln6detail5EntryI"},
    {Kind::entry_over_groups, "_ZN4kiln6detail5EntryINS0_7NoIndexE"},
    {Kind::entry_over_groups, "N4kiln6detail5EntryINS0_7NoIndexE"},  // The name of its type.
    {Kind::mirror_constructor, "_ZN4kiln6detail12MirrorHandleC"},
    {Kind::mpi_function, "_ZN4kiln3mpi"},
    {Kind::mpi_function, "_ZNK4kiln3mpi"},
};

}  // namespace

// size_t is `m`, or `y` where long has only 32 of its 64 bits.
bool is(Kind kind, StringRef symbol) {
  if (kind == Kind::plain_operator_new) return symbol == "_Znwm" || symbol == "_Znwy";
  return llvm::any_of(starts, [&](const Start& each) {
    return each.kind == kind && symbol.starts_with(each.text);
  });
}

bool is_placement(StringRef symbol) {
  return symbol.ends_with("mPv") || symbol.ends_with("yPv") || symbol.ends_with("PvS_");
}

bool mentions(Kind kind, StringRef bytes) {
  return llvm::any_of(
      starts, [&](const Start& each) { return each.kind == kind && bytes.contains(each.text); });
}

StringRef type_name(StringRef information) { return information.drop_front(sizeof "_ZTI" - 1); }

std::string type_in_metadata(StringRef information) {
  return "_ZTS" + type_name(information).str();
}

std::string guard_of(StringRef variable) {
  return variable.consume_front("_Z") ? "_ZGV" + variable.str()
                                      : "_ZGV" + llvm::utostr(variable.size()) + variable.str();
}

StringRef within_libcxx(StringRef symbol) {
  return is(Kind::in_libcxx, symbol) ? symbol.drop_front(sizeof "_ZNSt3__1" - 1) : "";
}

std::string demangled(StringRef symbol) {
  std::string mangled(symbol);  // The demangler keeps pointers into it.
  llvm::ItaniumPartialDemangler demangler;
  if (!is(Kind::mangled, symbol) || demangler.partialDemangle(mangled.c_str())) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                             : demangler.finishDemangle(nullptr, nullptr),
      &std::free);
  return text ? text.get() : mangled;
}

}  // namespace kiln::frontend::cpp_abi
