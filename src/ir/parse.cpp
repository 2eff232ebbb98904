#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <map>
#include <memory>

#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

/// Splits text into words, quoted strings, line ends and single punctuation marks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  [[noreturn]] void fail(std::string_view problem) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, position_), '\n');
    throw MalformedInput(format("line {}: {}", line, problem));
  }

  /// The next token, or nothing at the end of the text.
  std::string_view peek() {
    while (at(position_) == ' ' || at(position_) == '\t' || at(position_) == '\r') ++position_;
    if (text_.substr(position_).starts_with("//")) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    }
    std::size_t end = position_;
    while (is_word_character(at(end))) ++end;
    return text_.substr(position_, std::max<std::size_t>(end - position_, 1));
  }

  std::string_view next() {
    const std::string_view token = peek();
    if (token.empty()) fail("the text ends too early");
    position_ += token.size();
    return token;
  }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(format("expected '{}', found '{}'", token, peek()));
  }

  void skip_blank_lines() {
    while (accept("\n")) {
    }
  }

  /// The index of the next token in `names`, which is consumed if it is there.
  template <class Choice>
  std::optional<Choice> accept_one_of(const auto& names) {
    const auto found = std::ranges::find(names, peek());
    if (found == names.end()) return std::nullopt;
    next();
    return static_cast<Choice>(found - names.begin());
  }

  template <class Choice>
  Choice one_of(const auto& names) {
    if (const auto choice = accept_one_of<Choice>(names)) return *choice;
    fail(format("expected one of {}, found '{}'", join(names, ", "), peek()));
  }

  template <class Number>
  Number number(std::string_view digits, int base = 10) const {
    Number value{};
    const char* last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value, base);
    if (error != std::errc{} || end != last) fail(format("'{}' is no number here", digits));
    return value;
  }

  template <class Number>
  Number number() {
    return number<Number>(next());
  }

  std::string string() {
    expect("\"");
    std::string result;
    for (; at(position_) != '"'; ++position_) {
      if (position_ >= text_.size()) fail("a string has no end");
      if (at(position_) == '\\') {
        const std::string_view digits = text_.substr(position_ + 1, 2);
        result += static_cast<char>(number<std::uint8_t>(digits, 16));
        position_ += digits.size();
      } else {
        result += at(position_);
      }
    }
    ++position_;
    return result;
  }

  /// The name after a sigil such as '@'.
  std::string name_after(std::string_view sigil) {
    expect(sigil);
    return peek() == "\"" ? string() : std::string(next());
  }

 private:
  static bool is_word_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-' ||
           c == '+';
  }
  char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }

  std::string_view text_;
  std::size_t position_ = 0;
};

/// Variables or functions by name. They are numbered in order of definition, though a mention may
/// come first, so the text is read twice: the first reading only collects the names.
struct Symbols {
  std::map<std::string, std::uint32_t> variables;
  std::map<std::string, std::uint32_t> functions;
  bool complete = false;
};

class Parser {
 public:
  Parser(std::string_view text, Symbols& symbols) : in_(text), symbols_(symbols) {}

  Module run() {
    for (in_.skip_blank_lines(); !in_.peek().empty(); in_.skip_blank_lines()) {
      if (in_.accept("variable")) {
        parse_variable();
      } else if (in_.accept("site")) {
        parse_site();
      } else if (in_.accept("pointer_bytes")) {
        module_.pointer_bytes = in_.number<std::uint32_t>();
      } else {
        parse_function();
      }
    }
    return std::move(module_);
  }

 private:
  using Definitions = std::vector<std::pair<std::string, Type>>;

  std::string define_symbol(std::map<std::string, std::uint32_t>& table) {
    std::string symbol = in_.name_after("@");
    if (!symbols_.complete && !table.emplace(symbol, table.size()).second) {
      in_.fail(format("@{} is defined twice", symbol));
    }
    return symbol;
  }

  std::uint32_t use_symbol(const std::map<std::string, std::uint32_t>& table) {
    const std::string symbol = in_.name_after("@");
    return symbols_.complete ? look_up(table, "@", symbol) : 0;
  }

  template <class T>
  T look_up(const std::map<std::string, T>& table, std::string_view sigil, const std::string& key) {
    const auto found = table.find(key);
    if (found == table.end()) in_.fail(format("{}{} is not defined", sigil, key));
    return found->second;
  }

  std::string parse_bytes() {
    const std::string digits = in_.string();
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
      bytes += static_cast<char>(in_.number<std::uint8_t>(digits.substr(at, 2), 16));
    }
    return bytes;
  }

  void parse_variable() {
    Variable variable{define_symbol(symbols_.variables)};
    variable.space = in_.one_of<Space>(space_names);
    in_.expect("size");
    variable.size = in_.number<std::uint64_t>();
    in_.expect("align");
    variable.alignment = in_.number<std::uint32_t>();
    if (in_.accept("bytes")) variable.bytes = parse_bytes();
    while (in_.accept("known"))
      variable.known.push_back({in_.number<std::uint32_t>(), parse_bytes()});
    while (in_.accept("view")) {
      const auto offset = in_.number<std::uint32_t>();
      const VariableId buffer{use_symbol(symbols_.variables)};
      in_.expect("align");
      variable.views.push_back({offset, buffer, in_.number<std::uint32_t>()});
    }
    while (in_.accept("pointer")) {
      const auto position = in_.number<std::uint64_t>();
      variable.relocations.push_back({position, {use_symbol(symbols_.variables)}});
    }
    module_.variables.add(std::move(variable));
  }

  void parse_site() {
    in_.expect("#");
    if (in_.number<std::uint32_t>() != module_.sites.size()) in_.fail("sites are out of order");
    module_.sites.add({in_.string(), in_.string(), in_.number<std::uint32_t>()});
  }

  void parse_function() {
    const FunctionId id = module_.functions.add({});
    Function& function = module_.functions[id];
    if (in_.accept("entry")) module_.entry = id;
    function.noinline = in_.accept("noinline");
    in_.expect("function");
    function.name = define_symbol(symbols_.functions);
    values_.clear();
    labels_.clear();
    in_.expect("(");
    for (const auto& [key, type] : parse_definitions()) define(key, function.add_parameter(type));
    in_.expect(")");
    if (in_.accept("-")) {
      in_.expect(">");
      in_.expect("(");
      do {
        function.result_types.push_back(parse_type());
      } while (in_.accept(","));
      in_.expect(")");
    }
    if (in_.peek() != "{") return;
    Builder build(function);
    parse_region(build, 0);
    if (function.body.empty()) in_.fail("a region is empty");
  }

  std::optional<Type> accept_type() {
    const std::optional<Type> type = type_named(in_.peek());
    if (type) in_.next();
    return type;
  }

  Type parse_type() {
    if (const std::optional<Type> type = accept_type()) return *type;
    in_.fail(format("expected a type, such as i32 or f32x8, found '{}'", in_.peek()));
  }

  Definitions parse_definitions() {
    Definitions definitions;
    if (in_.peek() != "%") return definitions;
    do {
      std::string key = in_.name_after("%");
      in_.expect(":");
      definitions.emplace_back(std::move(key), parse_type());
    } while (in_.accept(","));
    return definitions;
  }

  void define(const std::string& key, Value value) {
    if (!values_.emplace(key, value).second) in_.fail(format("%{} is defined twice", key));
  }

  void parse_region(Builder& build, int depth) {
    if (depth > deepest_nesting) in_.fail("regions nest too deeply");
    in_.expect("{");
    for (in_.skip_blank_lines(); !in_.accept("}"); in_.skip_blank_lines()) {
      parse_instruction(build, depth);
    }
  }

  void parse_instruction(Builder& build, int depth) {
    const Definitions results = parse_definitions();
    if (!results.empty()) in_.expect("=");
    Types result_types;
    for (const auto& [key, type] : results) result_types.push_back(type);

    Instruction draft{parse_op()};
    const std::string label = is_construct(draft.op) ? in_.name_after("^") : "";
    draft.immediate = parse_immediate(info(draft.op).immediate);
    while (const Value operand = parse_operand(build)) {
      draft.operands.push_back(operand);
      if (!in_.accept(",")) break;
    }
    if (in_.accept("[")) {
      do {
        parse_attribute(draft);
      } while (in_.accept(","));
      in_.expect("]");
    }

    const Instruction& instruction = build.append(std::move(draft), result_types);
    for (std::size_t index = 0; index < results.size(); ++index) {
      define(results[index].first, instruction.results[index]);
    }
    if (!instruction.parameters().empty()) parse_parameters(build, instruction);
    if (!label.empty()) labels_[label] = instruction.id;
    for (std::size_t index = 0; index < instruction.regions.size(); ++index) {
      build.in_region(instruction, index, [&] { parse_region(build, depth + 1); });
    }
  }

  void parse_parameters(const Builder& build, const Instruction& loop) {
    in_.expect("(");
    const Definitions parameters = parse_definitions();
    in_.expect(")");
    if (parameters.size() != loop.parameters().size()) in_.fail("each operand needs a parameter");
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const auto& [key, type] = parameters[index];
      if (type != build.type(loop.parameters()[index])) in_.fail("a parameter has the wrong type");
      define(key, loop.parameters()[index]);
    }
  }

  Op parse_op() {
    const std::string_view word = in_.next();
    const auto found = std::ranges::find(op_table, word, &OpInfo::name);
    if (found == op_table.end()) in_.fail(format("'{}' is no operation", word));
    return static_cast<Op>(found - op_table.begin());
  }

  std::uint32_t parse_immediate(Immediate kind) {
    switch (kind) {
      case Immediate::none: break;
      case Immediate::variable: return use_symbol(symbols_.variables);
      case Immediate::function: return use_symbol(symbols_.functions);
      case Immediate::site: return in_.number<std::uint32_t>(in_.name_after("#"));
      case Immediate::construct: return look_up(labels_, "^", in_.name_after("^")).index;
      case Immediate::axis: return in_.one_of<std::uint32_t>(axis_names);
      case Immediate::number: return in_.number<std::uint32_t>();
      case Immediate::atomic_op: return in_.one_of<std::uint32_t>(atomic_op_names);
    }
    return 0;
  }

  Value parse_operand(Builder& build) {
    if (in_.peek() == "%") return look_up(values_, "%", in_.name_after("%"));
    const std::optional<Type> named = accept_type();
    const std::optional<Constant> lane = parse_constant(named);
    if (!lane) return {};
    if (named && element_of(*named) != lane->type) in_.fail("a constant has another type");
    return build.constant(named.value_or(lane->type), lane->bits);
  }

  std::optional<Constant> parse_constant(std::optional<Type> named) {
    if (in_.accept("true")) return Constant{Type::boolean, 1};
    if (in_.accept("false")) return Constant{Type::boolean, 0};
    if (in_.accept("null")) return Constant{Type::ptr, 0};
    if (!named) return std::nullopt;
    const Type type = element_of(*named);
    if (!is_integer(type) && !is_float(type)) in_.fail("expected true, false or null");
    const std::string word(in_.next());
    if (word.starts_with("0x"))
      return Constant{type, in_.number<std::uint64_t>(word.substr(2), 16)};
    if (is_integer(type)) {
      return Constant{type, static_cast<std::uint64_t>(in_.number<std::int64_t>(word))};
    }
    char* end = nullptr;
    const double value =
        type == Type::f32 ? std::strtof(word.c_str(), &end) : std::strtod(word.c_str(), &end);
    if (*end != '\0') in_.fail(format("'{}' is no number here", word));
    return Constant::of_float(type, value);
  }

  void parse_attribute(Instruction& instruction) {
    Attributes& attributes = instruction.attributes;
    if (in_.accept("align")) {
      attributes.alignment = in_.number<std::uint32_t>();
    } else if (in_.accept("width")) {
      attributes.width = in_.number<std::uint8_t>();
    } else if (in_.accept("case")) {
      instruction.cases.push_back({in_.number<std::uint32_t>(), in_.number<std::uint16_t>()});
    } else if (const auto space = in_.accept_one_of<Space>(space_names)) {
      attributes.space = *space;
    } else if (const auto order = in_.accept_one_of<Order>(order_names)) {
      attributes.order = *order;
    } else if (const auto scope = in_.accept_one_of<Scope>(scope_names)) {
      attributes.scope = *scope;
    } else if (const auto unroll = in_.accept_one_of<Unroll>(unroll_names)) {
      attributes.unroll = *unroll;
    } else {
      const std::string_view word = in_.next();
      const auto flag = std::ranges::find(flag_attributes, word, &FlagAttribute::name);
      if (flag == flag_attributes.end()) in_.fail(format("'{}' is no attribute", word));
      attributes.*flag->member = true;
    }
  }

  Scanner in_;
  Symbols& symbols_;
  Module module_;
  std::map<std::string, Value> values_;
  std::map<std::string, InstructionId> labels_;
};

}  // namespace

Module parse(std::string_view text) {
  Symbols symbols;
  Parser(text, symbols).run();
  symbols.complete = true;
  Module module = Parser(text, symbols).run();
  validate(module);
  return module;
}

}  // namespace kiln::ir
