// The two ways in which a kernel's stores become a fragment's outputs.
#include <random>
#include "ir/interpret.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "passes/rewriter.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"
#include "targets/webgl/gather.hpp"
#include "targets/webgl/scatter.hpp"

namespace kiln::webgl {
namespace {

using testing::expect_rewrite;
using testing::with_arguments;

using namespace ir;

constexpr std::uint32_t buffer_words = 8;

/// A lowered kernel, in which %x is the thread's index and %out a buffer.
std::string kernel(std::string_view body) {
  return format(R"(
    variable @arguments arguments size 8 align 8 view 0 @out align 4
    variable @out buffer size {} align 4
    entry function @k() {{
      %x: i32 = launch_index x
      %out: ptr = address @out [buffer]
      {}
      ret
    }})",
                4 * buffer_words, body);
}

void gather(Module& module, int rank) {
  gather_stores(module, shader::MemoryLayout(module, "k", {}), rank, {.row_words = 4});
}

Scatter scatter(Module& module, std::uint32_t outputs) {
  const shader::MemoryLayout layout(module, "k", {});
  const Events events(module, layout, 8);
  Plan plan;
  plan.launch = layout.plan;
  plan.scatter = events.plan({.outputs = outputs});
  log_stores(module, layout, events, plan, 1);
  return plan.scatter;
}

constexpr std::string_view store_seven = R"(
  %own: ptr = word %out, %x
  store %own, i32 7 [align 4, buffer])";

TEST(GatherStores, RunsTheOwnerOfTheFragmentsWord) {
  expect_rewrite(with_arguments(gather, 1), kernel(store_seven), R"(
    variable @arguments arguments size 8 align 8 view 0 @out align 4
    variable @out buffer size 32 align 4
    variable @own_word local size 4 align 4
    variable @has_stored local size 4 align 4
    variable @stored local size 4 align 4
    function @k(%x: i32, %y: i32, %z: i32) {
      %out: ptr = address @out [buffer]
      %own: ptr = word %out, %x
      call @store i32 0, %x, i32 7
      ret
    }
    function @store(%buffer: i32, %index: i32, %value: i32) {
      %drawn: i32 = draw_parameter 3
      %is_drawn: bool = eq %buffer, %drawn
      %0: ptr = address @own_word [local]
      %1: ptr = word %0, i32 0
      %own_word: i32 = load %1 [align 4, local]
      %is_own: bool = eq %index, %own_word
      %counts: bool = bit_and %is_drawn, %is_own
      if_else ^if %counts {
        %2: ptr = address @stored [local]
        %3: ptr = word %2, i32 0
        store %3, %value [align 4, local]
        %4: ptr = address @has_stored [local]
        %5: ptr = word %4, i32 0
        store %5, i32 1 [align 4, local]
        exit ^if
      } { exit ^if }
      ret
    }
    entry function @main() {
      %y: i32 = pixel y
      %first_row: i32 = draw_parameter 8
      %row: i32 = add %y, %first_row
      %row_start: i32 = mul %row, i32 4
      %x: i32 = pixel x
      %own_word: i32 = add %row_start, %x
      %0: ptr = address @own_word [local]
      %1: ptr = word %0, i32 0
      store %1, %own_word [align 4, local]
      %2: ptr = address @has_stored [local]
      %3: ptr = word %2, i32 0
      store %3, i32 0 [align 4, local]
      %first_word: i32 = draw_parameter 7
      %distance: i32 = sub %own_word, %first_word
      %stride: i32 = draw_parameter 4
      %is_dense: bool = eq %stride, i32 1
      %owner: i32 = if_else ^dense %is_dense { exit ^dense %distance } {
        %quotient: i32 = udiv %distance, %stride
        exit ^dense %quotient
      }
      %extent: i32 = draw_parameter 0
      %exists: bool = ult %owner, %extent
      if_else ^exists %exists {
        call @k %owner, i32 0, i32 0
        exit ^exists
      } { exit ^exists }
      %4: ptr = address @has_stored [local]
      %5: ptr = word %4, i32 0
      %flag: i32 = load %5 [align 4, local]
      %has_stored: bool = ne %flag, i32 0
      if_else ^stored %has_stored {
        %6: ptr = address @stored [local]
        %7: ptr = word %6, i32 0
        %stored: i32 = load %7 [align 4, local]
        output 0 %stored
        ret
      } { exit ^stored }
      %has_earlier: i32 = draw_parameter 9
      %is_in_place: bool = eq %has_earlier, i32 0
      if_else ^keep %is_in_place { discard  exit ^keep } { exit ^keep }
      %earlier: i32 = earlier_word %own_word
      output 0 %earlier
      ret
    })");
}

TEST(LogStores, OutputsAnEventForAStore) {
  expect_rewrite(with_arguments(scatter, 4U), kernel(store_seven), R"(
    variable @arguments arguments size 8 align 8 view 0 @out align 4
    variable @out buffer size 32 align 4
    variable @slots local size 16 align 16
    variable @events local size 4 align 4
    variable @limit local size 4 align 4
    variable @first_event local size 4 align 4
    variable @thread local size 4 align 4
    variable @lowest local size 4 align 4
    variable @highest local size 4 align 4
    variable @answered local size 4 align 4
    variable @is_asking local size 4 align 4
    variable @kept local size 4 align 4
    function @k(%x: i32, %y: i32, %z: i32) {
      %out: ptr = address @out [buffer]
      %own: ptr = word %out, %x
      call @record i32 8, %x, i32 7, i32 -1
      ret
    }
    function @record(%channel: i32, %index: i32, %value: i32, %mask: i32) {
      %0: ptr = address @events [local]
      %1: ptr = word %0, i32 0
      %count: i32 = load %1 [align 4, local]
      %2: ptr = address @limit [local]
      %3: ptr = word %2, i32 0
      %limit: i32 = load %3 [align 4, local]
      %is_kept: bool = ult %count, %limit
      if_else ^if %is_kept {
        %words: i32 = mul %count, i32 4
        %slots: ptr = address @slots [local]
        %slot: ptr = word %slots, %words
        store %slot, %channel, %index, %value, %mask [align 16, local]
        exit ^if
      } { exit ^if }
      %next: i32 = add %count, i32 1
      %4: ptr = address @events [local]
      %5: ptr = word %4, i32 0
      store %5, %next [align 4, local]
      ret
    }
    entry function @main() {
      %y: i32 = pixel y
      %row_start: i32 = mul %y, i32 1024
      %x: i32 = pixel x
      %thread: i32 = add %row_start, %x
      %0: ptr = address @slots [local]
      %1: ptr = word %0, i32 0
      store %1, i32 0, i32 0, i32 0, i32 0 [align 16, local]
      %threads: i32 = draw_parameter 5
      %exists: bool = ult %thread, %threads
      if_else ^if %exists {
        %first_thread: i32 = draw_parameter 4
        %number: i32 = add %thread, %first_thread
        %2: ptr = address @events [local]
        %3: ptr = word %2, i32 0
        store %3, i32 0 [align 4, local]
        %4: ptr = address @limit [local]
        %5: ptr = word %4, i32 0
        store %5, i32 1 [align 4, local]
        call @k %number, i32 0, i32 0
        exit ^if
      } { exit ^if }
      %6: ptr = address @slots [local]
      %7: ptr = word %6, i32 0
      %channel: i32, %index: i32, %value: i32, %mask: i32 = load %7 [align 16, local]
      output 0 %channel, %index, %value, %mask
      ret
    })");
}

// --- By what the fragments do ---

using Words = std::vector<std::uint32_t>;

/// Makes each operation that only a fragment has a call of a function with its name, which takes
/// the immediate and then the operands.
class CallForDraws final : public passes::Rewriter {
 public:
  CallForDraws(const Function& function, Builder& builder, Module& module)
      : Rewriter(function, builder), module_(module) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (op < Op::pixel || op > Op::discard) return void(copy(instruction));
    Values arguments = map(instruction.operands);
    arguments.insert(arguments.begin(), build.i32(instruction.immediate));
    Function callee;
    callee.name = name(op);
    const FunctionId id = module_.functions.add(std::move(callee));
    bind(instruction.results, build.call(id, arguments, source.types(instruction.results)));
  }

  Module& module_;
};

/// Interprets a fragment shader. `earlier_word` gives 1000 more than its index.
class Shader {
 public:
  explicit Shader(Module module) : module_(std::move(module)) {
    validate(module_);
    for (const FunctionId id : module_.functions.handles()) {
      passes::rewrite_function<CallForDraws>(module_.functions[id], module_);
    }
  }

  /// The fragment's outputs, or none if it is discarded.
  std::vector<Words> run(const auto& draw, std::uint32_t column, std::uint32_t row) const {
    std::array<std::uint32_t, sizeof draw / 4> parameters;
    std::memcpy(parameters.data(), &draw, sizeof draw);
    std::vector<Words> outputs;
    bool is_discarded = false;
    const auto answer = [&](std::string_view op, const Words& in) -> Words {
      if (op == "pixel") return {in[0] == 0 ? column : row};
      if (op == "draw_parameter") return {parameters.at(in[0])};
      if (op == "earlier_word") return {1000 + in[1]};
      if (op == "logged_event") return log.at(in[2] * log_width + in[1]).at(in[3]);
      if (op == "output") outputs.emplace_back(in.begin() + 1, in.end());
      is_discarded |= op == "discard";
      return {};
    };
    Interpreter interpreter(module_);
    interpreter.intercept =
        [&](const Function& callee,
            const Interpreter::Constants& arguments) -> std::optional<Interpreter::Constants> {
      if (!callee.is_declaration()) return {};
      Words in;
      for (const Constant argument : arguments) in.push_back(argument.bits);
      Interpreter::Constants results;
      for (const std::uint32_t word : answer(callee.name, in)) results.push_back({Type::i32, word});
      return results;
    };
    interpreter.call(module_.entry, {});
    if (is_discarded) outputs.clear();
    return outputs;
  }

  std::map<std::uint32_t, std::vector<Words>> log;  ///< The events in each texel.

 private:
  Module module_;
};

TEST(GatherStores, KeepsTheWordsThatNoThreadStoresTo) {
  Module module = parse(kernel(R"(
    %y: i32 = launch_index y
    %row: i32 = mul %y, i32 5
    %column: i32 = mul %x, i32 2
    %distance: i32 = add %row, %column
    %index: i32 = add %distance, i32 1
    %own: ptr = word %out, %index
    store %own, i32 99 [align 4, buffer]
    store %own, %distance [align 4, buffer])"));
  gather(module, 2);
  const Shader shader(std::move(module));
  GatherDraw draw{.extent = {2, 2, 1},
                  .buffer = 0,
                  .strides = {2, 5, 1},
                  .first_word = 1,
                  .first_row = 0,
                  .has_earlier = 1};
  Words drawn;
  for (std::uint32_t word = 0; word < 12; ++word) {
    drawn.push_back(shader.run(draw, word % 4, word / 4).at(0).at(0));
  }
  EXPECT_EQ(drawn, (Words{1000, 0, 1002, 2, 1004, 1005, 5, 1007, 7, 1009, 1010, 1011}));

  draw.has_earlier = 0;
  draw.first_row = 1;
  EXPECT_EQ(shader.run(draw, 2, 0), std::vector<Words>{{5}});
  EXPECT_TRUE(shader.run(draw, 1, 0).empty());
  draw.buffer = 1;
  EXPECT_TRUE(shader.run(draw, 2, 0).empty());
}

/// Loads, stores and atomics whose indices and values depend on earlier loads, in a loop or not.
std::string random_accesses(std::uint32_t seed) {
  std::mt19937 random(seed);
  std::string text;
  std::string latest = "%seed";
  for (std::uint32_t step = 0, steps = 1 + random() % 9; step < steps; ++step) {
    text += format(R"(
      %mixed{0}: i32 = add {1}, i32 {2}
      %index{0}: i32 = urem %mixed{0}, i32 {3}
      %p{0}: ptr = word %out, %index{0}
      )",
                   step, latest, static_cast<std::int32_t>(random()), buffer_words);
    constexpr std::array atomics{"add", "umin", "umax", "smin", "smax"};
    switch (random() % 5) {
      case 0: text += format("store %p{0}, %mixed{0} [align 4, buffer]", step); break;
      case 1:
        text += format("%old{0}: i32 = atomic {1} %p{0}, %mixed{0} [align 4, buffer]", step,
                       atomics[random() % atomics.size()]);
        break;
      case 2:
        text += format(R"(
          %byte{0}: i32 = bit_and %mixed{0}, i32 65280
          %old{0}: i32 = atomic bit_and %p{0}, i32 -65281 [align 4, buffer]
          %cleared{0}: i32 = atomic bit_or %p{0}, %byte{0} [align 4, buffer])",
                       step);
        break;
      default:
        text += format(
            "%v{0}: i32 = load %p{0} [align 4, buffer]\n %w{0}: i32 = add %v{0}, %mixed{0}", step);
        latest = format("%w{}", step);
    }
  }
  text += format("\n %last: ptr = word %out, %x\n store %last, {} [align 4, buffer]", latest);
  if (seed % 2 == 0) return "%seed: i32 = mul %x, i32 77" + text;
  return format(R"(
    loop ^l %x, i32 0 (%seed: i32, %i: i32) {{
      {}
      %next: i32 = add %i, i32 1
      %more: bool = ule %next, %x
      if_else ^if %more {{ repeat ^l {}, %next }} {{ exit ^l }}
      unreachable
    }})",
                text, latest);
}

/// What drawing the event does to the first buffer.
void apply(const Words& event, Words& buffer) {
  if (event[0] == 0) return;
  std::uint32_t& word = buffer.at(event[1]);
  const std::uint32_t value = event[2];
  const bool is_less = static_cast<std::int32_t>(value) < static_cast<std::int32_t>(word);
  switch (static_cast<EventKind>(event[0] - channel_of(0, EventKind::store))) {
    case EventKind::store: word = (word & ~event[3]) | value; break;
    case EventKind::add: word += value; break;
    case EventKind::umin: word = std::min(word, value); break;
    case EventKind::umax: word = std::max(word, value); break;
    case EventKind::smin: word = is_less ? value : word; break;
    case EventKind::smax: word = is_less ? word : value; break;
    case EventKind::load: break;
  }
}

Words after_own_run(Module module, std::uint32_t thread) {
  passes::expand_atomics(module, {.any = false});
  Interpreter interpreter(module);
  interpreter.launch_index = {thread, 0, 0};
  interpreter.call(module.entry, {});
  const std::string bytes = interpreter.snapshot(module.find_variable(Space::buffer)).bytes;
  Words buffer(buffer_words);
  std::memcpy(buffer.data(), bytes.data(), bytes.size());
  return buffer;
}

Words after_all_passes(Shader& shader, const Scatter& plan, std::uint32_t thread) {
  const ScatterDraw draw{
      .extent = {4, 1, 1}, .zero = 0, .first_thread = 0, .threads = 4, .texels_of_pass = 600};
  Words buffer(buffer_words);
  for (std::uint32_t pass = 0;; ++pass) {
    const std::uint32_t texel = pass * draw.texels_of_pass + thread;
    const std::vector<Words> events = shader.run(draw, texel % log_width, texel / log_width);
    for (const Words& event : events) apply(event, buffer);
    shader.log[texel] = events;
    const bool is_full = events.back()[0] != 0;
    if (pass + 1 >= plan.passes && !(plan.is_open_ended && is_full)) return buffer;
  }
}

TEST(LogStores, TheEventsOfAllPassesDoWhatTheThreadWould) {
  constexpr std::uint32_t programs = 40;
  const std::uint32_t first =
      GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() * programs : 0;
  for (std::uint32_t seed = first; seed < first + programs; ++seed) {
    const Module before = parse(kernel(random_accesses(seed)));
    Module after = before;
    const Scatter plan = scatter(after, 1 + seed / 2 % 4);
    Shader shader(std::move(after));
    for (const std::uint32_t thread : {0U, 2U}) {
      ASSERT_EQ(after_all_passes(shader, plan, thread), after_own_run(before, thread))
          << "seed " << seed << ", thread " << thread << "\n"
          << print(before);
    }
  }
}

}  // namespace
}  // namespace kiln::webgl
