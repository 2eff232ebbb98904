// A thread's side of the log: the variables and functions with which it records its events.
//
// It counts all its events from its start, and keeps those of this pass in its slots, which become
// the fragment's outputs. What it does once the count has reached a limit goes nowhere.
//
// A load that may see a store of the thread's own is an event too. The first time, it lowers the
// limit, which stops the thread. A search of the log then finds its value, and the thread runs
// again. Drivers inline every call, so that search must not be in each load.
#pragma once

#include <array>
#include <functional>

#include "targets/webgl/fragment_builder.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

class EventLog {
 public:
  /// Adds what the plan needs to the module.
  EventLog(ir::Module& module, const Plan& plan);

  /// As plan.hpp describes it.
  using Event = std::array<Word, 4>;
  enum Part : std::uint8_t { channel, index, value, mask };

  // --- For the kernel's code ---

  void record(const FragmentBuilder& code, const Event& event) const;

  /// What the thread should see at a word of a buffer, where the buffer itself holds `word`.
  Word with_own_stores(const FragmentBuilder& code, std::uint32_t buffer, Word at, Word word) const;

  /// Whether the thread may be running on after that. Only a loop could then keep it from ending.
  bool may_stop() const { return scatter_.has_many_passes() || scatter_.reads_own_stores; }
  Word has_stopped(const FragmentBuilder& code) const;

  // --- For the entry ---

  /// For that pass of the thread with that number in its chunk.
  void start_pass(const FragmentBuilder& code, Word pass, Word thread) const;

  /// `run_kernel` emits the call of the kernel.
  void run_thread(const FragmentBuilder& code, const std::function<void()>& run_kernel) const;

  void output_slots(const FragmentBuilder& code) const;

 private:
  Word first_event(const FragmentBuilder& code) const;
  ir::Value slot_of(const FragmentBuilder& code, Word event) const;
  void restart(const FragmentBuilder& code) const;

  // The bodies of its functions.
  void emit_record(const FragmentBuilder& code) const;
  void emit_recorded(const FragmentBuilder& code) const;
  void emit_with_own_stores(const FragmentBuilder& code) const;
  void emit_answer(const FragmentBuilder& code) const;
  Event recorded(const FragmentBuilder& code, Word event) const;

  const Scatter& scatter_;
  bool cuts_loops_;
  std::uint32_t buffer_count_;

  ir::VariableId slots_;
  ir::VariableId events_;  ///< How many there have been.
  ir::VariableId limit_;
  ir::VariableId first_event_;  ///< Of this pass.
  ir::VariableId thread_;
  ir::VariableId lowest_;  ///< For each buffer, the range of the indices that events have had.
  ir::VariableId highest_;
  ir::VariableId answered_;   ///< The loads among that many events have their values.
  ir::VariableId is_asking_;  ///< Whether a load has stopped this run.

  ir::FunctionId record_;
  ir::FunctionId recorded_;
  ir::FunctionId with_own_stores_;
  ir::FunctionId answer_;
};

}  // namespace kiln::webgl
