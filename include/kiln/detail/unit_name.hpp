// Names the translation unit that a kernel is in, since lambdas in two files can have one typeid
// name.
//
// kilnc gives the name as a macro. A precompiled header has none, so kilnc includes this file again
// after one, which is why it has no `#pragma once`.
#if !defined(KILN_DETAIL_HAS_UNIT_NAME)
#define KILN_DETAIL_HAS_UNIT_NAME
namespace kiln::detail {
template <class Key>
struct UnitName {
  static constexpr const char* text = __BASE_FILE__;
};
}  // namespace kiln::detail
#endif

#if defined(KILN_DETAIL_UNIT) && !defined(KILN_DETAIL_HAS_OWN_UNIT_NAME)
#define KILN_DETAIL_HAS_OWN_UNIT_NAME
template <class Entry>
struct kiln::detail::UnitName<Entry*> {
  static constexpr const char* text = KILN_DETAIL_UNIT;
};
#endif
