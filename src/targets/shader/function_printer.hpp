// The statements and control flow that WGSL and GLSL have in common.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.hpp"
#include "passes/analysis/jump_routes.hpp"
#include "support/code_writer.hpp"

namespace kiln::shader {

/// The prefixes keep names clear of each language's many reserved words.
std::string name_of(ir::Value value);
std::string name_of(const ir::Module& module, ir::FunctionId function);
std::string name_of(const ir::Module& module, ir::VariableId variable);

/// Prints a function's body. Values are bool, u32 and f32, and a function with several results
/// returns a struct NAME_results with the members r0, r1 and so on.
class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Module& module, ir::FunctionId id, CodeWriter& out);
  FunctionPrinter(const FunctionPrinter&) = delete;
  FunctionPrinter& operator=(const FunctionPrinter&) = delete;
  virtual ~FunctionPrinter() = default;

  void print_body();

 protected:
  virtual std::string_view spell(ir::Type type) const = 0;

  virtual void define(std::string_view name, std::string_view type, std::string_view value) = 0;
  virtual void define_variable(std::string_view name, ir::Type type, std::string_view value) = 0;

  /// Prints what is neither control nor a call, and is no `address` or `word`.
  virtual void print_operation(const ir::Instruction& instruction) = 0;

  /// Prints the head of an endless loop, with its brace. If that declares one of the loop's
  /// parameters and adds one to it for each iteration, `counter_of` gives that parameter.
  virtual void open_loop(const ir::Instruction& loop) = 0;
  virtual ir::Value counter_of(const ir::Instruction& /*loop*/) const { return {}; }

  /// The lines around code that runs once, and that `break` leaves.
  virtual std::array<std::string_view, 2> wrapper() const = 0;

  /// What comes before the brace of a switch's region: the values, or none for the default.
  virtual std::string case_labels(const std::vector<std::uint32_t>& values) const = 0;
  virtual bool cases_fall_through() const = 0;

  std::string text(ir::Value value) const;
  std::vector<std::string> texts(const ir::Values& values) const;
  void define(ir::Value value, std::string_view expression);

  /// The index of the word that an access reaches.
  ir::Value word_index(const ir::Instruction& access) const;
  std::string index_text(ir::VariableId variable, ir::Value index) const;
  /// That word of `arguments`, an array of vectors of four.
  std::string argument_word(ir::VariableId arguments, ir::Value index) const;

  const ir::Module& module;
  const ir::Function& function;
  CodeWriter& out;

 private:
  using Destination = passes::JumpRoutes::Destination;
  using Step = passes::JumpRoutes::Step;

  void print_region(const ir::Region& region);
  void print_call(const ir::Instruction& call);
  void print_construct(const ir::Instruction& construct);
  void print_if(const ir::Instruction& branch);
  void print_switch(const ir::Instruction& choice);
  void print_case(const std::vector<std::uint32_t>& values, const auto& print_contents);
  void print_loop(const ir::Instruction& loop);
  void print_jump(const ir::Instruction& jump);
  void print_return(const std::vector<std::string>& results);
  void assign(const ir::Values& targets, const ir::Instruction& jump, ir::Value except = {});
  void declare_flag(Destination destination);

  ir::FunctionId id_;
  passes::JumpRoutes routes_;
};

}  // namespace kiln::shader
