// The cases that depend most on how the host code was compiled. Prints how many agree with the
// host.
#include <cstdio>
#include <kiln/kiln.hpp>

#include "conformance/language/cases/calls_by_value.hpp"
#include "conformance/language/cases/class_hierarchies.hpp"
#include "conformance/language/cases/globals_with_initialisers.hpp"
#include "conformance/language/cases/only_looks_guilty.hpp"
#include "conformance/language/cases/pointer_linked_nodes.hpp"
#include "conformance/language/cases/std_optional_variant.hpp"
#include "conformance/language/cases/std_shared_pointers.hpp"
#include "conformance/language/cases/std_strings_and_hashes.hpp"
#include "conformance/language/cases/strings_and_tables.hpp"
#include "conformance/language/cases/tangled_control_flow.hpp"

template <auto run>
bool agrees(kiln::Accelerator& gpu) {
  std::vector<std::uint32_t> words(1024);
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = i * i * 2654435761U;
  auto in = gpu.upload(words);
  auto out = gpu.allocate<std::uint64_t>(words.size());
  gpu.launch(words.size(),
             [from = in.view(), to = out.view()](int i) { to[i] = run(i, from.data()); });
  std::uint32_t i = 0;
  return std::ranges::all_of(out.download(),
                             [&](auto got) { return got == run(i++, words.data()); });
}

int main() {
  kiln::Context context;
  kiln::Accelerator gpu = context.create_accelerator();
  std::printf("%d agree\n",
              agrees<calls_by_value::run>(gpu) + agrees<globals_with_initialisers::run>(gpu) +
                  agrees<only_looks_guilty::run>(gpu) + agrees<pointer_linked_nodes::run>(gpu) +
                  agrees<std_optional_variant::run>(gpu) + agrees<strings_and_tables::run>(gpu) +
                  agrees<tangled_control_flow::run>(gpu) + agrees<class_hierarchies::run>(gpu) +
                  agrees<std_shared_pointers::run>(gpu) + agrees<std_strings_and_hashes::run>(gpu));
}
