#include "frontend/translate/print_calls.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstdio>

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// The constant strings that a pointer chooses among. Empty if it can be anything else.
std::vector<Value*> string_choices(Value* pointer) {
  std::vector<Value*> strings;
  SmallPtrSet<Value*, 8> seen;
  for (SmallVector<Value*> pending{pointer}; !pending.empty();) {
    Value* value = pending.pop_back_val();
    if (!seen.insert(value).second) continue;
    if (auto* choice = dyn_cast<SelectInst>(value)) {
      append_values(pending, choice->getTrueValue(), choice->getFalseValue());
    } else if (auto* phi = dyn_cast<PHINode>(value)) {
      append_range(pending, phi->incoming_values());
    } else if (StringRef text; isa<Constant>(value) && getConstantStringInfo(value, text)) {
      strings.push_back(value);
    } else {
      return {};
    }
  }
  return strings;
}

void split(CallInst& call) {
  for (Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy() || isa<Constant>(argument)) continue;
    const std::vector<Value*> strings = string_choices(argument);
    if (strings.empty()) continue;
    for (Value* string : strings) {
      Value* chosen = IRBuilder<>(&call).CreateICmpEQ(argument, string);
      auto* copy = cast<CallInst>(call.clone());
      copy->insertBefore(
          SplitBlockAndInsertIfThen(chosen, call.getIterator(), false)->getIterator());
      copy->setArgOperand(argument.getOperandNo(), string);
      split(*copy);
    }
    call.eraseFromParent();
    return;
  }
}

class PrintReader {
 public:
  explicit PrintReader(const CallInst& call) : call_(call) {}

  Print run() {
    if (!call_.use_empty()) refuse("uses the result of a call that prints");
    const StringRef name = callee_name(call_);
    next_ = name == "__printf_chk" ? 1 : 0;
    StringRef rest = name == "puts" ? "%s\n" : name == "putchar" ? "%c" : next_string();
    while (true) {
      const std::size_t start = rest.find('%');
      print_.format += rest.substr(0, start);
      if (start == StringRef::npos) return print_;
      const std::size_t last = rest.find_first_not_of("-+ #'0123456789.*hlqjzt", start + 1);
      if (last == StringRef::npos) refuse("prints with a format that ends inside a conversion");
      convert(rest.slice(start, last + 1));
      rest = rest.substr(last + 1);
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw RuleError(
        {cause,
         "call printf as a statement, with a literal format, numbers that match it, and "
         "literals for %s",
         call_chain(call_)});
  }

  const Value* next() {
    if (next_ == call_.arg_size()) refuse("prints with fewer arguments than its format has");
    return call_.getArgOperand(next_++);
  }

  StringRef next_string() {
    StringRef text;
    if (!getConstantStringInfo(next(), text)) refuse("prints a string that is not a constant");
    return text;
  }

  void convert(StringRef conversion) {
    if (conversion.back() == 's') return convert_string(conversion);
    if (conversion == "%%") {
      print_.format += conversion;
      return;
    }
    for (std::size_t stars = conversion.count('*'); stars > 0; --stars)
      print_.numbers.push_back(next());
    const Type* type = print_.numbers.emplace_back(next())->getType();
    const auto is_one_of = [&](StringRef letters) { return letters.contains(conversion.back()); };
    if (!(is_one_of("diouxXc") && (type->isIntegerTy(32) || type->isIntegerTy(64))) &&
        !(is_one_of("aAeEfFgG") && type->isDoubleTy()) &&
        !(is_one_of("p") && type->isPointerTy())) {
      refuse("prints with '" + conversion.str() + "', which does not suit its argument");
    }
    // To the run time these letters mean 64 bits, but long and size_t may have 32.
    copy_if(conversion, std::back_inserter(print_.format),
            [&](char c) { return !type->isIntegerTy(32) || !StringRef("lzt").contains(c); });
  }

  void convert_string(StringRef conversion) {
    if (conversion.find_first_of("*l") != StringRef::npos) {
      refuse("prints a string with '" + conversion.str() + "'");
    }
    const std::string pattern = conversion.str();
    const std::string string = next_string().str();
    std::string text(std::snprintf(nullptr, 0, pattern.c_str(), string.c_str()), '\0');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), string.c_str());
    for (const char c : text) print_.format.append(c == '%' ? 2 : 1, c);
  }

  const CallInst& call_;
  unsigned next_ = 0;
  Print print_;
};

}  // namespace

void split_print_calls(Function& function) {
  for_each<CallInst>(function, [](CallInst& call) {
    if (prints(callee_name(call)) && call.use_empty()) split(call);
  });
}

Print read_print_call(const CallInst& call) { return PrintReader(call).run(); }

}  // namespace kiln::frontend
