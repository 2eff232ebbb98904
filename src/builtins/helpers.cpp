#include "builtins/helpers.hpp"

#include <algorithm>

namespace kiln::builtins {
namespace {

using namespace ir;
using enum Type;
using passes::Helper;

constexpr Helper wide_integers[] = {
    {Op::udiv, i64, i64, "kiln_udiv"},           {Op::urem, i64, i64, "kiln_urem"},
    {Op::sdiv, i64, i64, "kiln_sdiv"},           {Op::srem, i64, i64, "kiln_srem"},
    {Op::umul_high, i64, i64, "kiln_umul_high"},
};

}  // namespace

Helpers wide_integer_helpers() { return wide_integers; }

std::vector<std::string> helpers_for(const Module& module) {
  std::vector<std::string> names;
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& instruction) {
      const auto serves = [&](const Helper& helper) {
        return helper.serves(function, instruction);
      };
      if (std::ranges::none_of(wide_integers, serves)) return;
      for (const Helper& helper : wide_integers) names.emplace_back(helper.name);
    });
  }
  return names;
}

}  // namespace kiln::builtins
