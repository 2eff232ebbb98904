#include "targets/webgl/event_log.hpp"

#include <cstddef>

#include "passes/workarounds/loop_budget.hpp"

namespace kiln::webgl {

using namespace ir;
using Event = EventLog::Event;

namespace {

constexpr std::uint32_t event_words = 4;
constexpr Attributes whole_slot{.alignment = 4 * event_words, .space = Space::local};

Types event_types() { return Types(event_words, Type::i32); }

Event event_of(const FragmentBuilder& code, const Values& words) {
  return {code.word(words[0]), code.word(words[1]), code.word(words[2]), code.word(words[3])};
}

Values words_of(const Event& event) {
  return {event[0].value, event[1].value, event[2].value, event[3].value};
}

Event load_event(const FragmentBuilder& code, Value slot) {
  return event_of(code,
                  code.build.append({Op::load, {slot}, 0, whole_slot}, event_types()).results);
}

void store_event(const FragmentBuilder& code, Value slot, const Event& event) {
  Values operands = words_of(event);
  operands.insert(operands.begin(), slot);
  code.build.append({Op::store, operands, 0, whole_slot});
}

Event filled_with(Word word) { return {word, word, word, word}; }

/// What a word of memory becomes by an event of that kind.
Word applied(EventKind kind, Word old, const Event& event) {
  const Word operand = event[EventLog::value];
  switch (kind) {
    case EventKind::store: return (old & ~event[EventLog::mask]) | operand;
    case EventKind::add: return old + operand;
    case EventKind::umin: return old.with(Op::umin, operand);
    case EventKind::umax: return old.with(Op::umax, operand);
    case EventKind::smin: return old.with(Op::smin, operand);
    case EventKind::smax: return old.with(Op::smax, operand);
    case EventKind::load: break;
  }
  return old;
}

}  // namespace

EventLog::EventLog(Module& module, const Plan& plan)
    : scatter_(plan.scatter),
      cuts_loops_(plan.cuts_loops),
      buffer_count_(static_cast<std::uint32_t>(plan.launch.buffers.size())),
      slots_(add_words(module, "slots", scatter_.slots * event_words)),
      events_(add_words(module, "events")),
      limit_(add_words(module, "limit")),
      first_event_(add_words(module, "first_event")),
      thread_(add_words(module, "thread")),
      lowest_(add_words(module, "lowest", buffer_count_)),
      highest_(add_words(module, "highest", buffer_count_)),
      answered_(add_words(module, "answered")),
      is_asking_(add_words(module, "is_asking")) {
  module.variables[slots_].alignment = whole_slot.alignment;
  const auto add = [&](const char* name, int parameters, const Types& results, auto emit) {
    return add_function(module, name, parameters, results, std::bind_front(emit, this));
  };
  record_ = add("record", event_words, {}, &EventLog::emit_record);
  if (!scatter_.reads_own_stores) return;
  recorded_ = add("recorded", 1, event_types(), &EventLog::emit_recorded);
  with_own_stores_ = add("with_own_stores", 3, {Type::i32}, &EventLog::emit_with_own_stores);
  answer_ = add("answer", 0, {}, &EventLog::emit_answer);
}

// --- Recording
// -------------------------------------------------------------------------------------

Word EventLog::first_event(const FragmentBuilder& code) const {
  return scatter_.has_many_passes() ? code.load(first_event_) : code.number(0);
}

Value EventLog::slot_of(const FragmentBuilder& code, Word event) const {
  if (scatter_.has_many_passes()) event = event - first_event(code);
  return code.pointer(slots_, event * event_words);
}

void EventLog::record(const FragmentBuilder& code, const Event& event) const {
  code.build.call(record_, words_of(event), {});
}

void EventLog::emit_record(const FragmentBuilder& code) const {
  const Event event = event_of(code, code.build.function().parameters);
  const Word count = code.load(events_);
  Word is_kept = count < code.load(limit_);
  if (scatter_.has_many_passes()) is_kept = is_kept & (first_event(code) <= count);
  code.if_then(is_kept, [&] { store_event(code, slot_of(code, count), event); });
  code.store(events_, count + 1U);
  if (!scatter_.reads_own_stores) return;
  const Word buffer = event[channel] / kinds_per_buffer - 1U;
  code.store(lowest_, buffer, code.load(lowest_, buffer).with(Op::umin, event[index]));
  code.store(highest_, buffer, code.load(highest_, buffer).with(Op::umax, event[index]));
}

Word EventLog::has_stopped(const FragmentBuilder& code) const {
  const Word limit = code.load(limit_);
  return limit <= code.load(events_);
}

// --- Loads of the thread's own stores
// --------------------------------------------------------------

Event EventLog::recorded(const FragmentBuilder& code, Word event) const {
  return event_of(code, code.build.call(recorded_, {event.value}, event_types()));
}

void EventLog::emit_recorded(const FragmentBuilder& code) const {
  Builder& build = code.build;
  const Word event = code.parameter(0);
  const auto from_slot = [&] { return words_of(load_event(code, slot_of(code, event))); };
  const auto from_log = [&] {
    const Word pass = event / scatter_.slots;
    const Word start = pass * code.draw_parameter(offsetof(ScatterDraw, texels_of_pass));
    const Word texel = start + code.load(thread_);
    const Values place{(texel % log_width).value, (texel / log_width).value,
                       (event % scatter_.slots).value};
    return build.append({Op::logged_event, place}, event_types()).results;
  };
  if (!scatter_.reads_log()) return build.ret(from_slot());
  build.ret(build.if_else((event < first_event(code)).value, event_types(), from_log, from_slot));
}

Word EventLog::with_own_stores(const FragmentBuilder& code, std::uint32_t buffer, Word at,
                               Word word) const {
  const Values arguments{code.build.i32(buffer), at.value, word.value};
  return code.word(code.build.call(with_own_stores_, arguments, {Type::i32})[0]);
}

/// It has one return, since a driver inlines an early one as a loop, and this at every load.
void EventLog::emit_with_own_stores(const FragmentBuilder& code) const {
  Builder& build = code.build;
  const Word buffer = code.parameter(0);
  const Word at = code.parameter(1);
  const Word word = code.parameter(2);
  const Word count = code.load(events_);
  const auto as_loaded = [&] { return Values{word.value}; };
  const auto as_answered = [&] {
    code.store(events_, count + 1U);
    return Values{recorded(code, count)[value].value};
  };
  const auto ask = [&] {
    const Word own_channel = buffer * kinds_per_buffer + channel_of(0, EventKind::load);
    record(code, {own_channel, at, word, code.number(0)});
    code.store(limit_, count + 1U);
    code.store(is_asking_, code.number(1));
    return as_loaded();
  };
  const Word is_below = at < code.load(lowest_, buffer);
  const Word is_untouched = is_below | (code.load(highest_, buffer) < at);
  build.ret(build.if_else((is_untouched | has_stopped(code)).value, {Type::i32}, as_loaded, [&] {
    return build.if_else((count < code.load(answered_)).value, {Type::i32}, as_answered, ask);
  }));
}

/// The last event is the load. This applies to its value all earlier ones that have its word.
void EventLog::emit_answer(const FragmentBuilder& code) const {
  Builder& build = code.build;
  const Word limit = code.load(limit_);
  const Word last = limit - 1U;
  const Value slot = slot_of(code, last);
  Event load = load_event(code, slot);
  const Word first_channel = load[channel] - static_cast<std::uint32_t>(EventKind::load);

  const auto apply_next = [&](const Instruction& loop) {
    const Word at = code.word(loop.parameters()[0]);
    const Word old = code.word(loop.parameters()[1]);
    code.if_then(last <= at, [&] { build.exit(loop, {old.value}); });
    const Event event = recorded(code, at);
    const Word kind = event[channel] - first_channel;
    Word updated = old;
    for (std::uint32_t each = 0; each < static_cast<std::uint32_t>(EventKind::load); ++each) {
      const Word is_of_kind = kind.equals(each);
      updated = is_of_kind.select(applied(static_cast<EventKind>(each), old, event), updated);
    }
    updated = event[index].equals(load[index]).select(updated, old);
    build.repeat(loop, {(at + 1U).value, updated.value});
  };
  load[value] =
      code.word(build.loop({build.i32(0), load[value].value}, {Type::i32}, apply_next)[0]);
  store_event(code, slot, load);
  code.store(answered_, limit);
}

// --- Running a thread
// ------------------------------------------------------------------------------

void EventLog::start_pass(const FragmentBuilder& code, Word pass, Word thread) const {
  if (scatter_.has_many_passes()) code.store(first_event_, pass * scatter_.slots);
  if (scatter_.reads_log()) code.store(thread_, thread);
  for (std::uint32_t slot = 0; slot < scatter_.slots; ++slot) {
    store_event(code, code.pointer(slots_, code.number(slot * event_words)),
                filled_with(code.number(0)));
  }
}

void EventLog::restart(const FragmentBuilder& code) const {
  code.store(events_, code.number(0));
  code.store(limit_, scatter_.has_many_passes() ? first_event(code) + scatter_.slots
                                                : code.number(scatter_.slots));
  for (std::uint32_t buffer = 0; scatter_.reads_own_stores && buffer < buffer_count_; ++buffer) {
    code.store(lowest_, code.number(buffer), code.number(~0U));
    code.store(highest_, code.number(buffer), code.number(0));
  }
}

void EventLog::run_thread(const FragmentBuilder& code,
                          const std::function<void()>& run_kernel) const {
  if (!scatter_.reads_own_stores) {
    restart(code);
    return run_kernel();
  }
  code.store(answered_, first_event(code));
  code.build.loop({}, {}, [&](const Instruction& loop) {
    code.store(is_asking_, code.number(0));
    restart(code);
    run_kernel();
    code.if_then(code.load(is_asking_).equals(0U), [&] { code.build.exit(loop); });
    code.build.call(answer_, {}, {});
    code.build.repeat(loop, {});
  });
  if (!cuts_loops_ || !scatter_.is_open_ended) return;
  // The kernel's own test can tell nothing if the last run is cut.
  const Word zero = code.draw_parameter(offsetof(ScatterDraw, zero));
  code.build.if_then(passes::emit_test_for_cut_loops(code.build, zero.value), [&] {
    store_event(code, code.pointer(slots_, code.number(0)), filled_with(code.number(cut_channel)));
  });
}

void EventLog::output_slots(const FragmentBuilder& code) const {
  for (std::uint32_t slot = 0; slot < scatter_.slots; ++slot) {
    const Event event = load_event(code, code.pointer(slots_, code.number(slot * event_words)));
    code.build.append({Op::output, words_of(event), slot});
  }
}

}  // namespace kiln::webgl
