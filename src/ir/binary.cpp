#include "ir/binary.hpp"

#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/bytes.hpp"

namespace kiln::ir {
namespace {

// Values are numbered in order of definition. An operand is its distance back from the latest one,
// which is nearly always one byte, or 0 and then a constant. A jump's target is its depth.

class FunctionEncoder {
 public:
  FunctionEncoder(ByteWriter& out, const Function& function)
      : out_(out), function_(function), numbers_(function.values), depths_(function.instructions) {}

  void run() {
    out_.text(function_.name);
    choice(function_.noinline);
    types(function_.result_types);
    types(function_.types(function_.parameters));
    define(function_.parameters);
    region(function_.body, 0);
  }

 private:
  void choice(auto value) { out_.number(static_cast<std::uint64_t>(value)); }

  void types(const Types& list) {
    out_.list(list, [&](Type type) { choice(type); });
  }

  void define(const Values& values) {
    for (const Value value : values) numbers_[value] = defined_++;
  }

  void operand(Value value) {
    const std::optional<Constant> constant = function_.constant(value);
    out_.number(constant ? 0 : defined_ - numbers_[value]);
    if (!constant) return;
    choice(constant->type);
    out_.number(constant->bits);
  }

  void attributes(const Attributes& all) {
    choice(all != Attributes{});
    if (all == Attributes{}) return;
    out_.number(all.alignment);
    out_.number(all.width);
    choice(all.space);
    choice(all.order);
    choice(all.scope);
    choice(all.unroll);
    for (const FlagAttribute& flag : flag_attributes) choice(all.*flag.member);
  }

  void region(const Region& list, std::uint32_t depth) {
    out_.list(list, [&](InstructionId id) {
      const Instruction& instruction = function_.instructions[id];
      depths_[id] = depth;
      choice(instruction.op);
      if (info(instruction.op).immediate != Immediate::none) {
        out_.number(is_jump(instruction.op) ? depths_[instruction.target()]
                                            : instruction.immediate);
      }
      out_.list(instruction.operands, [&](Value value) { operand(value); });
      attributes(instruction.attributes);
      if (instruction.op == Op::switch_on) {
        out_.list(instruction.cases, [&](const Case& entry) {
          out_.number(entry.value);
          out_.number(entry.region);
        });
      }
      types(function_.types(instruction.results));
      define(instruction.results);
      define(instruction.parameters());
      for (const Region& inner : instruction.regions) region(inner, depth + 1);
    });
  }

  ByteWriter& out_;
  const Function& function_;
  Table<ValueInfo, std::uint32_t> numbers_;
  Table<Instruction, std::uint32_t> depths_;
  std::uint32_t defined_ = 0;
};

class FunctionDecoder {
 public:
  FunctionDecoder(ByteReader& in, Function& function) : in_(in), build_(function) {}

  void run() {
    Function& function = build_.function();
    function.name = in_.text();
    function.noinline = in_.flag();
    function.result_types = types();
    for (const Type type : types()) defined_.push_back(function.add_parameter(type));
    region();
  }

 private:
  Type read_type() {
    const auto type = static_cast<Type>(in_.up_to<std::uint16_t>(UINT16_MAX));
    if (!is_valid(type)) throw MalformedInput("a type does not exist");
    return type;
  }

  Types types() {
    Types list;
    in_.list([&] { list.push_back(read_type()); });
    return list;
  }

  Value operand() {
    const std::size_t distance = in_.up_to(defined_.size());
    if (distance != 0) return defined_[defined_.size() - distance];
    const Type type = read_type();
    return build_.constant(type, in_.number());
  }

  Attributes attributes() {
    Attributes all;
    if (!in_.flag()) return all;
    all.alignment = in_.word();
    all.width = in_.up_to<std::uint8_t>(2);
    all.space = in_.up_to(Space::buffer);
    all.order = in_.up_to(Order::sequential);
    all.scope = in_.up_to(Scope::group);
    all.unroll = in_.up_to(Unroll::whole);
    for (const FlagAttribute& flag : flag_attributes) all.*flag.member = in_.flag();
    return all;
  }

  void region() {
    if (enclosing_.size() > deepest_nesting) throw MalformedInput("regions nest too deeply");
    in_.list([&] { instruction(); });
  }

  void instruction() {
    Instruction draft{static_cast<Op>(in_.up_to(op_table.size() - 1))};
    if (info(draft.op).immediate != Immediate::none) draft.immediate = in_.word();
    if (is_jump(draft.op)) {
      if (draft.immediate >= enclosing_.size()) throw MalformedInput("a jump has no target");
      draft.immediate = enclosing_[draft.immediate].index;
    }
    in_.list([&] { draft.operands.push_back(operand()); });
    draft.attributes = attributes();
    if (draft.op == Op::switch_on) {
      in_.list([&] { draft.cases.push_back({in_.word(), in_.up_to<std::uint16_t>(0xFFFF)}); });
    }
    const Instruction& added = build_.append(std::move(draft), types());
    defined_.insert(defined_.end(), added.results.begin(), added.results.end());
    defined_.insert(defined_.end(), added.parameters().begin(), added.parameters().end());
    enclosing_.push_back(added.id);
    for (std::size_t index = 0; index < added.regions.size(); ++index) {
      build_.in_region(added, index, [&] { region(); });
    }
    enclosing_.pop_back();
  }

  ByteReader& in_;
  Builder build_;
  Values defined_;
  std::vector<InstructionId> enclosing_;
};

}  // namespace

std::string encode(const Module& module) {
  ByteWriter out;
  out.list(module.variables, [&](const Variable& variable) {
    out.text(variable.name);
    out.number(static_cast<std::uint64_t>(variable.space));
    out.number(variable.size);
    out.number(variable.alignment);
    out.text(variable.bytes);
    out.list(variable.relocations, [&](const Relocation& relocation) {
      out.number(relocation.position);
      out.number(relocation.target.index);
    });
    out.list(variable.known, [&](const KnownBytes& known) {
      out.number(known.offset);
      out.text(known.bytes);
    });
    out.list(variable.views, [&](const KnownView& view) {
      out.number(view.offset);
      out.number(view.buffer.index);
      out.number(view.alignment);
    });
  });
  out.list(module.sites, [&](const Site& site) {
    out.text(site.message);
    out.text(site.file);
    out.number(site.line);
  });
  out.list(module.functions,
           [&](const Function& function) { FunctionEncoder(out, function).run(); });
  out.number(module.entry.index);
  out.number(module.pointer_bytes);
  return out.take();
}

Module decode(std::string_view bytes) {
  ByteReader in(bytes);
  Module module;
  in.list([&] {
    Variable variable{std::string(in.text()), in.up_to(Space::buffer), in.number(), in.word(),
                      std::string(in.text())};
    in.list([&] { variable.relocations.push_back({in.number(), {in.word()}}); });
    in.list([&] { variable.known.push_back({in.word(), std::string(in.text())}); });
    in.list([&] { variable.views.push_back({in.word(), {in.word()}, in.word()}); });
    module.variables.add(std::move(variable));
  });
  in.list([&] { module.sites.add({std::string(in.text()), std::string(in.text()), in.word()}); });
  in.list([&] { FunctionDecoder(in, module.functions[module.functions.add({})]).run(); });
  module.entry = {in.word()};
  module.pointer_bytes = in.word();
  if (!in.at_end()) throw MalformedInput("bytes follow the module");
  validate(module);
  return module;
}

}  // namespace kiln::ir
