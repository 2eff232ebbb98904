// The statements and control flow that OpenCL C, WGSL and GLSL have in common.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.hpp"
#include "passes/analysis/jump_forms.hpp"
#include "support/code_writer.hpp"
#include "support/format.hpp"

namespace kiln::c_like {

/// The prefixes keep names clear of each language's many reserved words.
std::string name_of(ir::Value value);
std::string name_of(const ir::Module& module, ir::FunctionId function);
std::string name_of(const ir::Module& module, ir::VariableId variable);

/// An operation that all three write alike, on unsigned integers, with {0} to {2} for its operands.
/// Empty for any other.
std::string_view common_pattern(ir::Op op);

/// What a function returns, in C or GLSL. If that is a struct, this prints its definition.
std::string declare_result_type(CodeWriter& out, std::string_view function,
                                const ir::Types& results, std::string_view (*spell)(ir::Type),
                                bool needs_typedef);

/// Prints a function's body. A function with several results returns a struct NAME_results, with
/// the members r0, r1 and so on. The defaults of the virtual functions are those of C.
class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Module& module, ir::FunctionId id, CodeWriter& out);
  FunctionPrinter(const FunctionPrinter&) = delete;
  FunctionPrinter& operator=(const FunctionPrinter&) = delete;
  virtual ~FunctionPrinter() = default;

  void print_body();

 protected:
  virtual std::string_view spell(ir::Type type) const = 0;
  virtual std::string spell(ir::Constant constant) const = 0;

  /// Prints what is neither control nor a call.
  virtual void print_operation(const ir::Instruction& instruction) = 0;

  enum class Binding : bool { fixed, assignable };
  virtual void declare(Binding binding, std::string_view type, std::string_view name,
                       std::string_view value);
  virtual std::vector<std::string> arguments_of(const ir::Instruction& call) const;
  virtual std::string struct_value(std::string_view type, std::string_view members) const;

  /// Prints the head of an endless loop, with its brace. If that declares one of the loop's
  /// parameters and adds one to it for each iteration, `counter_of` gives that parameter.
  virtual void open_loop(const ir::Instruction& loop);
  virtual ir::Value counter_of(const ir::Instruction& /*loop*/) const { return {}; }

  /// The lines around a switch that has no cases.
  virtual std::array<std::string_view, 2> wrapper() const { return {"do {", "} while (false);"}; }

  /// What comes before the brace of a switch's region: the values, or none for the default.
  virtual std::string case_labels(const std::vector<std::uint32_t>& values) const;
  virtual bool cases_fall_through() const { return true; }

  std::string text(ir::Value value) const;
  std::vector<std::string> texts(const ir::Values& values) const;
  void define(ir::Value value, std::string_view expression);

  /// Names an expression that has several members, and defines each result as one of those.
  void define_members(const ir::Instruction& instruction, std::string_view type,
                      std::string_view expression, const auto& member_name) {
    const std::string whole = format("all{}", instruction.id.index);
    declare(Binding::fixed, type, whole, expression);
    for (std::size_t index = 0; index < instruction.results.size(); ++index) {
      define(instruction.results[index], format("{}.{}", whole, member_name(index)));
    }
  }

  const ir::Module& module;
  const ir::Function& function;
  CodeWriter& out;

 private:
  void print_region(const ir::Region& region);
  void print_call(const ir::Instruction& call);
  void print_construct(const ir::Instruction& construct);
  /// The form of its jump, if the region has nothing else, and that assigns nothing.
  std::optional<passes::JumpForm> lone_jump(const ir::Region& region) const;
  void print_if(const ir::Instruction& branch);
  void print_switch(const ir::Instruction& choice);
  void print_loop(const ir::Instruction& loop);
  void print_jump(const ir::Instruction& jump);
  void print_return(const ir::Instruction& ret);
  void print_label(passes::Destination destination);
  void assign(const ir::Instruction& jump);
  bool changes_receiver(const ir::Instruction& jump, std::size_t index) const;
  std::string returned(const std::vector<std::string>& results) const;

  ir::FunctionId id_;
  passes::JumpForms jumps_;
  std::set<std::string> labels_;  ///< That a `goto` has named.
};

}  // namespace kiln::c_like
