// Branches, loops, calls and pointers.
#include "conformance/language/cases/bool_short_circuit.hpp"
#include "conformance/language/cases/byte_reads_unaligned.hpp"
#include "conformance/language/cases/calls_by_value.hpp"
#include "conformance/language/cases/computed_goto.hpp"
#include "conformance/language/cases/constexpr_lookup_tables.hpp"
#include "conformance/language/cases/goto_irreducible_loop.hpp"
#include "conformance/language/cases/lambda_captures.hpp"
#include "conformance/language/cases/local_array_dynamic_index.hpp"
#include "conformance/language/cases/loop_break_continue.hpp"
#include "conformance/language/cases/memmove_memset_dynamic_length.hpp"
#include "conformance/language/cases/nested_loops_early_return.hpp"
#include "conformance/language/cases/noinline_many_call_sites.hpp"
#include "conformance/language/cases/padded_struct_by_value.hpp"
#include "conformance/language/cases/phi_swap_cycle.hpp"
#include "conformance/language/cases/pointer_aliasing_arguments.hpp"
#include "conformance/language/cases/pointer_linked_nodes.hpp"
#include "conformance/language/cases/pointer_select_locals.hpp"
#include "conformance/language/cases/switch_fallthrough.hpp"
#include "conformance/language/cases/tangled_control_flow.hpp"
#include "conformance/language/cases/union_tagged_members.hpp"
#include "conformance/language/same_as_host.hpp"

namespace {

using ControlAndMemory = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(ControlAndMemory);

KILN_CASE(ControlAndMemory, bool_short_circuit)
KILN_CASE(ControlAndMemory, byte_reads_unaligned)
KILN_CASE(ControlAndMemory, calls_by_value)
KILN_CASE(ControlAndMemory, computed_goto)
KILN_CASE(ControlAndMemory, constexpr_lookup_tables)
KILN_CASE(ControlAndMemory, goto_irreducible_loop)
KILN_CASE(ControlAndMemory, lambda_captures)
KILN_CASE(ControlAndMemory, local_array_dynamic_index)
KILN_CASE(ControlAndMemory, loop_break_continue)
KILN_CASE(ControlAndMemory, memmove_memset_dynamic_length)
KILN_CASE(ControlAndMemory, nested_loops_early_return)
KILN_CASE_SLOW_IN_PAGES(ControlAndMemory, noinline_many_call_sites)
KILN_CASE(ControlAndMemory, padded_struct_by_value)
KILN_CASE(ControlAndMemory, phi_swap_cycle)
KILN_CASE(ControlAndMemory, pointer_aliasing_arguments)
KILN_CASE(ControlAndMemory, pointer_linked_nodes)
KILN_CASE(ControlAndMemory, pointer_select_locals)
KILN_CASE(ControlAndMemory, switch_fallthrough)
KILN_CASE(ControlAndMemory, tangled_control_flow)
KILN_CASE(ControlAndMemory, union_tagged_members)

}  // namespace
