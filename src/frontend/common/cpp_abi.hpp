// The names that a C++ ABI gives to things. Clang uses Itanium's for Linux, MinGW and Wasm. The
// layout of its tables of virtual functions is in vtables.hpp, and nothing else of kilnc depends on
// it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>

namespace kiln::frontend::cpp_abi {

using llvm::StringLiteral;
using llvm::StringRef;

enum class Kind : std::uint8_t {
  mangled,  ///< Anything of C++'s, as opposed to C's.
  standard_function,
  in_libcxx,
  run_time_function,  ///< Such as those below.
  operator_new,
  plain_operator_new,  ///< The one that takes a size alone.
  operator_delete,
  nothrow,
  inline_printf,  ///< MinGW's headers define one.

  vtable,
  standard_vtable,
  construction_vtable,  ///< For a base, while it is constructed.
  type_info,
  type_info_vtable,
  type_comparison,

  guard,  ///< Tells whether a static variable has been initialised.
  global_initialiser,
  global_array_destructor,
  thread_local_initialiser,

  // kiln's own.
  kernel_record,
  export_record,
  entry,              ///< A member of a detail::Entry.
  entry_over_groups,  ///< The same, if its kernel is launched over Groups.
  mirror_constructor,
  mpi_function,
};

bool is(Kind kind, StringRef symbol);

/// Whether bytes that hold symbols' names, as bitcode does, may have one.
bool mentions(Kind kind, StringRef bytes);

/// Of an operator new or delete: whether it only takes the place that it is given.
bool is_placement(StringRef symbol);

/// Given the symbol of a type's information: what `typeid` gives as its name, and what Clang's
/// metadata calls it.
StringRef type_name(StringRef information);
std::string type_in_metadata(StringRef information);

std::string guard_of(StringRef variable);

/// The rest of a symbol in libc++'s namespace, whatever its version. Empty for any other.
StringRef within_libcxx(StringRef symbol);

/// With namespaces and template arguments, and without parameters. Any other symbol stays as it is.
std::string demangled(StringRef symbol);

inline constexpr StringLiteral dynamic_cast_function = "__dynamic_cast";
inline constexpr StringLiteral pure_virtual_function = "__cxa_pure_virtual";
inline constexpr StringLiteral allocate_exception = "__cxa_allocate_exception";
inline constexpr StringLiteral throw_exception = "__cxa_throw";
inline constexpr StringLiteral rethrow_exception = "__cxa_rethrow";
inline constexpr StringLiteral begin_catch = "__cxa_begin_catch";
inline constexpr StringLiteral acquire_guard = "__cxa_guard_acquire";
inline constexpr StringLiteral release_guard = "__cxa_guard_release";
inline constexpr StringLiteral at_exit = "__cxa_atexit";
inline constexpr StringLiteral at_exit_in_mingw = "atexit";
inline constexpr StringLiteral at_thread_exit = "__cxa_thread_atexit";

/// The counts of buckets that libstdc++'s hash tables choose from.
inline constexpr StringLiteral prime_list = "_ZNSt8__detail12__prime_listE";

}  // namespace kiln::frontend::cpp_abi
