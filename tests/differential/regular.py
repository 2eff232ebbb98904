"""Random kernels over arrays, of the kinds that kiln reshapes most.

Each finds its row and column, perhaps by dividing a flat index. It then sums products along rows
and columns, reads neighbours, does work that is the same for all indices, stores a struct and
updates counters. Sizes are arguments or constants. All arithmetic wraps or is exact, and each
counter has one commutative operation, so there is one right result.
"""

import random

from program import Program

OPERATIONS = ["add", "min", "max", "bit_and", "bit_or", "bit_xor"]
MOST_DEPTH = 80


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.choose = self.random.choice
        self.width = self.choose([5, 16, 33, 64, 100, 256])
        self.height = self.choose([1, 3, 8, 21, 70])
        self.depth = self.choose([1, 3, 8, 37, 64, MOST_DEPTH])
        self.pitch = max(self.width, self.depth) + self.choose([0, 0, 1, 4])
        self.bins = self.choose([1, 7, 64, 700])
        self.fields = self.choose([1, 1, 3, 5, 7, 8, 12, 30])
        self.launch_kind = self.choose(["flat", "flat", "flat", "grid", "grid", "groups"])
        self.operation = self.choose(OPERATIONS)
        self.has_float_sum = False
        self.names = 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def item(self, row, column):
        return f"in[({row}) * pitch + {column}]"

    def product(self):
        k = self.name("k")
        factors = [
            self.item("y", k),
            self.item(k, "x"),
            self.item("x", k),
            self.item(k, "y"),
            self.item("0", k),
            self.item(f"y + {k}", "x"),
        ]
        term = f"{self.choose(factors)} * {self.choose(factors)}"
        step = self.choose([f"v += {term};", f"v = 3 * v + {term};", f"if ({term} % 9 == 0) break; ++v;"])
        return [f"for (int {k} = 0; {k} < depth; ++{k}) {{ const uint32_t before = v; {step} v ^= before >> 9; }}"]

    def neighbours(self):
        reach = self.choose([1, 1, 2])
        row, column = "std::clamp(y + dy, 0, height - 1)", "std::clamp(x + dx, 0, width - 1)"
        return [
            f"for (int dy = -{reach}; dy <= {reach}; ++dy) for (int dx = -1; dx <= 1; ++dx)",
            f"  v += (dx + 3 * dy + 7) * {self.item(row, column)};",
        ]

    def division(self):
        kind = self.choose(["int", "uint32_t", "int64_t", "uint64_t"])
        divisor = self.choose(["depth", "width * height + 1", "-pitch - 1", "given | 2", "in[1] % 999 + 2"])
        dividend = self.choose(["i", "v", "uint64_t(v) * given"])
        return [f"v += fold({kind}({dividend}) {self.choose('/%')} {kind}({divisor}));"]

    def uniform_work(self):
        u = self.name("u")
        steps = [
            f"{u} = {u} % 3 == {n % 3} ? std::rotl({u}, {n + 1}) / (width + {n}) : {u} * 77 + depth;" for n in range(6)
        ]
        return [f"uint32_t {u} = given;", *steps, f"v = v * {u} + 1;"]

    def count(self):
        place = self.choose(["0", "bins - 1", "v % bins", "y % bins"])
        condition = self.choose(["true", "v % 3 == 0", "x < 2"])
        if self.chance(0.3) and not self.has_float_sum:
            self.has_float_sum = True
            return [f"if ({condition}) atomic::add(sums[{place}], float(v % 8));"]
        return [f"if ({condition}) atomic::{self.operation}(counters[{place}], v);"]

    def leave(self):
        return [f"if ({self.choose(['v % 11 == 0', 'x == 0', 'y == height - 1'])}) return;"]

    def stores(self):
        element = self.choose(["i", "i", "x * height + y"] if self.launch_kind != "groups" else ["i"])
        lines = []
        for field in range(self.fields):
            condition = f"if (v >> {field} & 1) " if self.chance(0.15) else ""
            if self.chance(0.9) or field == 0:
                lines.append(
                    f"{condition}out[({element}) * {self.fields} + {field}] {self.choose(['=', '+='])} v * {field + 1};"
                )
        return lines

    def kernel(self):
        sizes = {
            "width": self.width,
            "height": self.height,
            "depth": self.depth,
            "pitch": self.pitch,
            "bins": self.bins,
        }
        fixed = [name for name in sizes if self.chance(0.25)]
        parameters = ["View<const uint32_t> in", "View<uint32_t> out", "View<uint32_t> counters", "View<float> sums"]
        parameters += ["uint32_t given", *("int" if name in fixed else f"int {name}" for name in sizes)]
        lines = [f"constexpr int {name} = {sizes[name]};" for name in fixed]
        if self.launch_kind == "grid":
            parameters.insert(0, "Index2D index")
            lines.append("const int x = index.x, y = index.y, i = y * width + x;")
        else:
            if self.launch_kind == "flat":
                parameters.insert(0, "Index1D i")
            else:
                lines += ["const int i = grid::index().x * group::size().x + group::index().x;"]
                lines += ["if (i >= width * height) return;"]
            lines.append("const int x = i % width, y = i / width;")
        lines.append(f"uint32_t v = {self.item('y', 'x')};")
        steps = [self.product, self.product, self.neighbours, self.division, self.uniform_work, self.count, self.leave]
        for _ in range(self.random.randint(1, 3)):
            lines += self.choose(steps)()
        return [f"void kernel({', '.join(parameters)}) {{", *("  " + line for line in lines + self.stores()), "}"]

    def launch(self):
        count = self.width * self.height
        extent = {
            "flat": f"{count - self.choose([0, 0, 0, 2])}",
            "grid": f"Index2D{{{self.width}, {self.height}}}",
            "groups": f"Groups{{{count // 64 + 1}, 64}}",
        }[self.launch_kind]
        side = max(self.width, self.height + MOST_DEPTH, self.pitch)
        return f"""
Words run(Accelerator& gpu) {{
  auto in = gpu.upload(random_words({self.seed}, {(side + 1) * side}));
  auto out = gpu.upload(random_words({self.seed + 1}, {count * self.fields + 3}));
  auto counters = gpu.upload(random_words({self.seed + 2}, {self.bins}));
  auto sums = gpu.allocate<uint32_t>({self.bins});
  gpu.launch<kernel>({extent}, in, out, counters, sums.view().cast<float>(), {self.random.getrandbits(32)}u,
                     {self.width}, {self.height}, {self.depth}, {self.pitch}, {self.bins});
  return joined({{&counters, &sums, &out}});
}}"""


def generate(seed):
    generator = Generator(seed)
    source = "\n".join(generator.kernel()) + "\n" + generator.launch()
    return Program(
        f"regular_{seed}",
        source,
        header="differential/parallel_support.hpp",
        checked=generator.chance(0.1),
        coarsen=generator.chance(0.85),
    )
