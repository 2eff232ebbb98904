// Virtual functions through several and virtual bases, casts that ask an object what it is, and
// pointers to members.
#pragma once

#include <cstdint>
#include <typeinfo>

namespace class_hierarchies {

using Word = std::uint32_t;

struct Base {
  virtual ~Base() = default;
  virtual Word value() const { return seed; }
  Word plain() const { return seed + 1; }
  Word seed = 3;
};
struct Left : virtual Base {
  Word value() const override { return left * seed; }
  Word left = 5;
};
struct Right : virtual Base {
  virtual Word twice() const { return 2 * value(); }
  Word right = 7;
};
struct Both final : Left, Right {
  Word value() const override { return left + right + seed; }
};

inline std::uint64_t run(Word i, const Word* data) {
  Base base;
  Left left;
  Right right;
  Both both;
  Base* const all[] = {&base, &left, &right, &both};
  Base& object = *all[data[i] % 4];
  object.seed = i;

  std::uint64_t result = (object.*(i % 2 == 0 ? &Base::value : &Base::plain))();
  if (const auto* down = dynamic_cast<const Left*>(&object)) {
    const auto* across = dynamic_cast<const Right*>(down);
    result = result * 31 + (across ? across->twice() : down->left);
  }
  result = result * 2 + (typeid(object) == typeid(Right) ? 1 : 0);
  return result * 2 + (dynamic_cast<void*>(&object) == &both ? 1 : 0);
}

}  // namespace class_hierarchies
