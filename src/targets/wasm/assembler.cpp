#include "targets/wasm/assembler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/wasm/instructions.hpp"

namespace kiln::wasm {
namespace {

[[noreturn]] void reject(std::string_view token) {
  throw InternalError(format("unexpected `{}` in Wasm text", token));
}

/// Words and parentheses.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return next_; }

  std::string_view take() {
    if (next_.empty()) reject("end of text");
    const std::string_view token = next_;
    advance();
    return token;
  }

  bool accept(std::string_view token) {
    if (next_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(next_);
  }

  /// Takes a parenthesis and `keyword`, or nothing.
  bool open(std::string_view keyword) {
    Tokens ahead = *this;
    if (!ahead.accept("(") || !ahead.accept(keyword)) return false;
    *this = ahead;
    return true;
  }

 private:
  void advance() {
    while (!rest_.empty() && rest_[0] <= ' ') rest_.remove_prefix(1);
    const auto* end = std::ranges::find_if(rest_.data(), rest_.data() + rest_.size(),
                                           [](char c) { return c <= ' ' || c == '(' || c == ')'; });
    next_ = rest_.substr(0, std::max<std::size_t>(1, end - rest_.data()));
    rest_.remove_prefix(next_.size());
  }

  std::string_view rest_;
  std::string_view next_;
};

std::int64_t to_integer(std::string_view token, int base = 10) {
  std::int64_t value = 0;
  const auto [stop, error] =
      std::from_chars(token.data(), token.data() + token.size(), value, base);
  if (stop != token.data() + token.size() || error != std::errc{}) reject(token);
  return value;
}

double to_float(std::string_view token) {
  const std::size_t digits = token.find('x') + 1;
  const std::size_t power = token.find('p');
  const auto whole = static_cast<double>(to_integer(token.substr(digits, power - digits), 16));
  const double size = std::ldexp(whole, static_cast<int>(to_integer(token.substr(power + 1))));
  return token.starts_with('-') ? -size : size;
}

void write_signed(ByteWriter& out, std::int64_t value) {
  for (; value < -64 || value >= 64; value >>= 7) out.fixed(value | 0x80, 1);
  out.fixed(value & 0x7F, 1);
}

/// The base-two logarithm of the bytes that an access moves: its name's last number counts the
/// bits.
unsigned natural_alignment(std::string_view name) {
  const std::size_t end = name.find_last_of("0123456789") + 1;
  const std::size_t start = name.find_last_not_of("0123456789", end - 1) + 1;
  return std::countr_zero(static_cast<unsigned>(to_integer(name.substr(start, end - start)) / 8));
}

/// Entries, which are counted ahead of their bytes.
struct List {
  std::uint32_t count = 0;
  ByteWriter entries{};

  ByteWriter& add() {
    ++count;
    return entries;
  }

  std::string take() {
    ByteWriter whole;
    whole.number(count);
    whole.raw(entries.take());
    return whole.take();
  }
};

class Assembler {
 public:
  explicit Assembler(std::string_view text) : in_(text) {}

  std::string run() {
    if (!in_.open("module")) reject(in_.peek());
    if (in_.open("import")) import_memory();
    while (in_.open("func")) define_function();
    in_.expect(")");

    using namespace std::string_view_literals;
    ByteWriter out;
    out.raw("\0asm\1\0\0\0"sv);
    for (const auto& [id, section] :
         {std::pair(1, &types_), {2, &imports_}, {3, &functions_}, {7, &exports_}, {10, &code_}}) {
      if (section->count == 0) continue;
      out.number(id);
      out.text(section->take());
    }
    return out.take();
  }

 private:
  static constexpr std::uint8_t function_kind = 0;
  static constexpr std::uint8_t memory_kind = 2;
  static constexpr std::uint8_t function_type = 0x60;
  static constexpr std::uint8_t no_results = 0x40;
  static constexpr std::uint8_t end = 0x0B;

  std::int64_t integer() { return to_integer(in_.take()); }

  void copy_string(ByteWriter& out) {
    const std::string_view quoted = in_.take();
    out.text(quoted.substr(1, quoted.size() - 2));
  }

  void import_memory() {
    ByteWriter& out = imports_.add();
    copy_string(out);
    copy_string(out);
    if (!in_.open("memory")) reject(in_.peek());
    const std::int64_t least = integer();
    const std::int64_t most = integer();
    out.number(memory_kind);
    out.number(in_.accept("shared") ? 3 : 1);
    out.number(least);
    out.number(most);
    in_.expect(")");
    in_.expect(")");
  }

  /// The codes of the types in a clause such as `(param i32 f32)`, if that comes next.
  std::string types(std::string_view keyword) {
    static constexpr std::array<std::string_view, 5> names{"i32", "i64", "f32", "f64", "v128"};
    std::string codes;
    if (!in_.open(keyword)) return codes;
    while (!in_.accept(")")) {
      const std::size_t index = std::ranges::find(names, in_.peek()) - names.begin();
      if (index == names.size()) reject(in_.peek());
      codes += static_cast<char>(0x7F - index);
      in_.take();
    }
    return codes;
  }

  void define_function() {
    const std::string_view name = in_.take();
    if (in_.open("export")) {
      ByteWriter& out = exports_.add();
      copy_string(out);
      out.number(function_kind);
      out.number(functions_.count);
      in_.expect(")");
    }
    declare_signature();
    function_names_.push_back(name);

    ByteWriter body;
    declare_locals(body);
    while (!in_.accept(")")) {
      if (in_.accept("(")) {
        folded_instruction(body);
      } else {
        instruction(body);
      }
    }
    body.number(end);
    code_.add().text(body.take());
  }

  void declare_signature() {
    ByteWriter out;
    out.number(function_type);
    out.text(types("param"));
    out.text(types("result"));
    const std::string signature = out.take();
    const auto known = std::ranges::find(signatures_, signature);
    functions_.add().number(known - signatures_.begin());
    if (known != signatures_.end()) return;
    signatures_.push_back(signature);
    types_.add().raw(signature);
  }

  void declare_locals(ByteWriter& body) {
    const std::string codes = types("local");
    List runs;
    for (std::size_t start = 0; start < codes.size();) {
      const std::size_t stop = std::min(codes.find_first_not_of(codes[start], start), codes.size());
      runs.add().number(stop - start);
      runs.entries.number(codes[start]);
      start = stop;
    }
    body.raw(runs.take());
  }

  /// Its operands follow it in the text, and go before it in the code.
  void folded_instruction(ByteWriter& body) {
    ByteWriter itself;
    instruction(itself);
    while (in_.accept("(")) folded_instruction(body);
    in_.expect(")");
    body.raw(itself.take());
  }

  void instruction(ByteWriter& out) {
    const std::string_view name = in_.take();
    const auto found = instruction_set().find(std::string(name));
    if (found == instruction_set().end()) reject(name);
    const auto [prefix, opcode, kind] = found->second;
    out.fixed(prefix != 0 ? prefix : opcode, 1);
    if (prefix != 0) out.number(opcode);
    if (name == "end" && !labels_.empty()) labels_.pop_back();
    immediates(out, name, kind);
  }

  void immediates(ByteWriter& out, std::string_view name, Immediates kind) {
    switch (kind) {
      case Immediates::none: return;
      case Immediates::unused: return out.number(0);
      case Immediates::block: labels_.push_back(in_.take()); return out.number(no_results);
      case Immediates::label: return out.number(label());
      case Immediates::labels: return label_table(out);
      case Immediates::function: return out.number(position_in(function_names_));
      case Immediates::index: return out.number(integer());
      case Immediates::memory: return place(out, name);
      case Immediates::memory_lane: place(out, name); return out.number(integer());
      case Immediates::integer: return write_signed(out, integer());
      case Immediates::f32:
        return out.fixed(std::bit_cast<std::uint32_t>(static_cast<float>(to_float(in_.take()))), 4);
      case Immediates::f64: return out.fixed(std::bit_cast<std::uint64_t>(to_float(in_.take())), 8);
      case Immediates::v128: in_.expect("i32x4"); return sixteen_bytes(out, 4);
      case Immediates::shuffle: return sixteen_bytes(out, 1);
    }
  }

  std::size_t position_in(const std::vector<std::string_view>& names) {
    const std::string_view name = in_.take();
    const auto found = std::find(names.rbegin(), names.rend(), name);
    if (found == names.rend()) reject(name);
    return names.rend() - found - 1;
  }

  std::size_t label() { return labels_.size() - 1 - position_in(labels_); }

  void label_table(ByteWriter& out) {
    List table;
    while (in_.peek().starts_with('$')) table.add().number(label());
    --table.count;  // The last is the default.
    out.raw(table.take());
  }

  void place(ByteWriter& out, std::string_view name) {
    constexpr std::string_view key = "offset=";
    out.number(natural_alignment(name));
    out.number(in_.peek().starts_with(key) ? to_integer(in_.take().substr(key.size())) : 0);
  }

  void sixteen_bytes(ByteWriter& out, unsigned each) {
    for (unsigned done = 0; done < 16; done += each) out.fixed(integer(), each);
  }

  Tokens in_;
  List types_;
  List imports_;
  List functions_;
  List exports_;
  List code_;
  std::vector<std::string> signatures_;
  std::vector<std::string_view> function_names_;
  std::vector<std::string_view> labels_;  ///< Of the open blocks, outermost first.
};

}  // namespace

std::string assemble(std::string_view text) { return Assembler(text).run(); }

}  // namespace kiln::wasm
