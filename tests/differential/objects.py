"""Random programs in the style of host code: class hierarchies, recursion and containers.

A thread builds a tree of objects of random classes, and asks it for values through virtual calls.
All arithmetic wraps, and nothing depends on an address or on the width of `long`, so there is one
right result. Containers stay small enough for the least heap and stack that a back end has.
"""

import random

from program import Program

THREADS = 19

PRELUDE = """
struct Node {
  virtual ~Node() = default;
  virtual uint32_t value(uint32_t x) const { return x ^ seed; }
  virtual void change(uint32_t x) { seed += x; }
  uint32_t seed = 1;
};
struct Weight {
  virtual ~Weight() = default;
  virtual uint32_t weight() const = 0;
};"""

KERNEL = """
void kernel(Index1D i, View<const uint32_t> in, View<uint32_t> out) {
  const auto root = build(in[i], %d);
  root->change(i);
  out[i] = root->value(in[i]);
}

Words run(Accelerator& gpu) {
  auto out = gpu.allocate<uint32_t>(%d);
  gpu.launch<kernel>(out.extent(), gpu.upload(random_words(%d, out.size())), out);
  return out.download();
}"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.choose = self.random.choice
        self.functions = [f"f{number}" for number in range(self.random.randint(1, 3))]
        self.classes = [f"C{number}" for number in range(self.random.randint(2, 4))]

    def expression(self, *names: str, depth: int = 2) -> str:
        if depth == 0:
            return self.choose([*names, *names, f"{self.random.getrandbits(12)}u"])
        a, b = (self.expression(*names, depth=self.random.randrange(depth)) for _ in range(2))
        forms = [f"({a} + {b})", f"({a} ^ {b})", f"({a} * 31 + {b})", f"({a} >> {b} % 9)", f"({a} % 3 ? {a} : ~{b})"]
        return self.choose(forms)

    def container(self) -> str:
        """Statements that mix `v` by way of one."""
        item, count = self.expression("v", "k"), self.random.randint(2, 12)
        each = f"for (uint32_t k = 0; k < {count} + v % 3; ++k)"
        mix = "for (const uint32_t e : c) v = v * 33 + e;"
        pairs = "for (const auto& [a, b] : c)"
        forms = [
            f"std::vector<uint32_t> c; {each} c.push_back({item}); c.erase(c.begin() + v % 2); {mix}",
            f"std::vector<uint32_t> c(20); {each} c[k] = {item}; std::sort(c.rbegin(), c.rend()); {mix}",
            f"std::list<uint32_t> c; {each} k % 2 ? c.push_back({item}) : c.push_front(k); c.pop_back(); {mix}",
            f"std::set<uint32_t> c; {each} c.insert({item} % 16); c.erase(v % 16); {mix}",
            f"std::map<uint32_t, uint32_t> c; {each} c[{item} % 8] += k; {pairs} v = v * 7 + a * b;",
            f"std::unordered_map<uint32_t, uint32_t> c; {each} c[{item} % 32] += k; {pairs} v += a * b;",
            f'std::string c = "ab"; {each} c.append(k % 4, char(65 + {item} % 26)); {mix}',
            f"std::function<uint32_t(uint32_t)> c = [v](uint32_t k) {{ return {item}; }};"
            f" if (v % 2) c = [c](uint32_t k) {{ return c(k) + c(1); }}; v = c({count});",
        ]
        return f"{{ {self.choose(forms)} }}"

    def function(self, name: str) -> str:
        def call() -> str:
            return f"{self.choose(self.functions)}(n - 1, {self.expression('v', 'n')}, own[v % 3])"

        steps = [
            f"v += {call()};",
            f"if (v % 3) v = {call()} * 5 + v;",
            f"for (uint32_t k = v % 3; k < 2; ++k) v ^= {call()};",
            f"if (v % 2) {{ const uint32_t w = v * 9; v = {call()} - w; }} else v = {call()} + n;",
            f"above += {self.expression('v', 'n')};",
        ]
        leaf = self.container() if self.random.random() < 0.3 else "++above;"
        return f"""uint32_t {name}(uint32_t n, uint32_t v, uint32_t& above) {{
  if (n == 0) {{ {leaf} return v; }}
  uint32_t own[3] = {{n, v, 1}};
  {" ".join(self.random.sample(steps, 2))}
  return {self.expression("v", "own[0]", "own[1]", "own[2]")};
}}"""

    def definition(self, number: int) -> str:
        name, base = self.classes[number], self.choose(["Node", *self.classes[:number]])
        has_weight = base == "Node" and self.random.random() < 0.5
        bases = self.choose([f"Weight, {base}", f"{base}, virtual Weight"]) if has_weight else base
        pointer = self.choose(["std::unique_ptr<Node>", "std::shared_ptr<Node>"])
        child = f"child{number}"
        steps = [
            f"v += {base}::value(v);",
            f"if ({child}) v = v * 3 + {child}->value(v);",
            f"if (auto* w = dynamic_cast<const Weight*>({child}.get())) v += w->weight();",
            f"if (dynamic_cast<const {name}*>({child}.get())) v = ~v;",
            f"{{ uint32_t calls = 0; v += {self.choose(self.functions)}(v % 4, x, calls); v += calls; }}",
            self.container(),
        ]
        weight = f"uint32_t weight() const override {{ return {self.expression('seed')}; }}" if has_weight else ""
        return f"""struct {name} : {bases} {{
  {pointer} {child};
  uint32_t value(uint32_t x) const override {{
    uint32_t v = {self.expression("x", "seed")};
    {" ".join(self.random.sample(steps, 3))}
    return v;
  }}
  void change(uint32_t x) override {{ {base}::change(x + 1); if ({child}) {child}->change(seed); }}
  {weight}
}};"""

    def builder(self) -> str:
        cases = [
            f"    case {number}: {{ auto node = std::make_unique<{name}>(); node->seed = v;"
            f" node->child{number} = build({self.expression('v')} / 7, depth - 1); return node; }}"
            for number, name in enumerate(self.classes)
        ]
        head = ["std::unique_ptr<Node> build(uint32_t v, int depth) {"]
        head += [f"  switch (depth == 0 ? 99 : v % {len(self.classes)}) {{"]
        return "\n".join([*head, *cases, "    default: return std::make_unique<Node>();", "  }", "}"])


def generate(seed: int) -> Program:
    generator = Generator(seed)
    parts = [PRELUDE, *(f"uint32_t {name}(uint32_t, uint32_t, uint32_t&);" for name in generator.functions)]
    parts += map(generator.function, generator.functions)
    parts += map(generator.definition, range(len(generator.classes)))
    parts += [generator.builder(), KERNEL % (generator.random.randint(1, 4), THREADS, seed)]
    return Program(f"objects_{seed}", "\n".join(parts), header="differential/objects_support.hpp", is_large=True)
