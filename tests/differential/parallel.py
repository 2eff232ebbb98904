"""Random kernels with barriers, warps, atomics, sub-word stores and overlapping views.

Each has one right result, because it keeps these rules:

- A thread writes only its own cell of a buffer or shared array. Cells may share a word.
- It reads another's cell only between two barriers, while nobody writes to any.
- A barrier is under conditions on which the group agrees, and a warp operation likewise.
- Each counter has one commutative operation, and only a sum over all tickets is kept.
"""

import math
import random
from dataclasses import dataclass, replace

from program import Program

# Who agrees on a value, or surely reaches a statement together.
GROUP, WARP, THREAD = range(3)

TYPES = {1: "uint8_t", 2: "uint16_t", 4: "uint32_t", 8: "uint64_t"}
VIEWS = {1: "bytes", 2: "halves", 4: "words", 8: "longs"}
GROUP_SHAPES = [(1, 1, 1), (7, 1, 1), (32, 1, 1), (48, 1, 1), (64, 1, 1), (67, 1, 1), (128, 1, 1),
                (8, 4, 1), (5, 3, 1), (16, 4, 1), (4, 4, 2), (3, 2, 3)]
CONSTANTS = [0, 1, 2, 3, 7, 8, 31, 32, 255, 256, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
REDUCTIONS = ["add", "min", "max"]
OPERATIONS = REDUCTIONS + ["bit_and", "bit_or", "bit_xor"]
TICKETS, TICKET_SUM, SWAPPED, COUNTERS = range(len(OPERATIONS), len(OPERATIONS) + 4)
LEAD = 8  # Cells before the first thread's, which some views start in.
INPUTS = 256


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    level: int = GROUP
    depth: int = 0
    values: tuple = ()  # Each is a text and its level.
    loop_level: int = None  # Of the loop that `break` would leave, if it may.
    reading: bool = False  # Other threads' cells are being read.

    def inside(self, level, **changes):
        return replace(self, level=max(self.level, level), depth=self.depth + 1, **changes)

    def knowing(self, text, level):
        return replace(self, values=(*self.values, (text, level)))


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.choose = self.random.choice
        self.names = 0
        self.budget = self.random.randint(8, 36)
        self.cooperates = self.chance(0.6)
        self.uses_atomics = self.cooperates or self.chance(0.2)  # Other than reductions.
        self.returns = self.chance(0.4)
        self.cell = self.choose([1, 2, 3, 4, 5, 6, 8, 12, 16, 24])
        self.widths = [width for width in TYPES if self.cell % width == 0]
        self.starts = {width: self.choose([0, 3, 4, LEAD]) for width in self.widths}
        if self.cooperates:
            self.group = self.choose(GROUP_SHAPES)
            self.grid = self.choose([(1, 1), (3, 1), (2, 2)])
            self.size = math.prod(self.group)
            self.threads = self.size * math.prod(self.grid)
            self.shared_width = self.choose(list(TYPES))
            self.is_dynamic = self.chance(0.3)
        else:
            self.extent = self.choose([(1,), (61,), (256,), (515,), (13, 5), (64, 4), (36, 7)])
            self.threads = math.prod(self.extent)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    # --- Expressions. Each is a uint32_t, with no effect. ---

    def leaf(self, place, level):
        known = [text for text, own in place.values if own <= level]
        if self.chance(0.2):
            return f"{self.choose(CONSTANTS + [self.random.getrandbits(32)])}u"
        if level == THREAD and self.chance(0.25):
            return f"fold({self.own_item(place, 0)})"
        if level == THREAD and self.chance(0.1):
            step = self.random.randint(-2, 2)
            return f"in[std::clamp(int(id) + {step}, 0, {self.threads - 1})]"
        return self.choose(known)

    def value(self, place, level=THREAD, depth=2):
        if depth == 0 or self.chance(0.2):
            return self.leaf(place, level)
        form = self.choose([
            "({} + {})", "({} - {})", "({} * {})", "({} ^ {})", "({} & {})", "({} | {})",
            "({} << {} % 32)", "({} >> {} % 32)", "uint32_t(int({}) >> {} % 32)", "({} / ({} | 1))",
            "({} % ({} % 9 + 1))", "uint32_t(int({}) / 7)", "uint32_t(int({}) % int({} % 99 + 2))",
            "uint32_t(int8_t({}))", "uint32_t(int16_t({}))", "std::rotl({}, int({} % 32))",
            "uint32_t(std::popcount({}))", "uint32_t(std::countl_zero({}))", "std::min({}, {})",
            "uint32_t(std::max(int({}), int({})))", "({} < {} ? {} : {})", "uint32_t(int({}) <= int({}))",
            "fold(uint64_t({}) * {} + {})", "fold(int64_t(int({})) * int({}) >> {} % 64)",
            "uint32_t(float({} % 1024) * float({} % 64) + 0.5f)", f"in[{{}} % {INPUTS}]"])
        return form.format(*(self.value(place, level, depth - 1) for _ in range(form.count("{}"))))

    def condition(self, place, level):
        form = self.choose(["{} % 2 == 0", "{} % 3 != 0", "{} < {}", "({} & 4) != 0 && {} % 5 != 1"])
        return form.format(*(self.value(place, level, 1) for _ in range(form.count("{}"))))

    def item_of(self, thread, place, depth, width=None):
        """A part of a thread's cell, through one of the views that overlap there."""
        width = width or self.choose(self.widths)
        count = self.cell // width
        part = self.random.randrange(count)
        if count > 1 and self.chance(0.5):
            part = f"{self.value(place, depth=depth) if depth else 'v0'} % {count}"
        if width == 1 and self.chance(0.25):
            return f"banks[v1 % 3][{thread} * {count} + {part}]"
        return f"{VIEWS[width]}[({thread} + {LEAD - self.starts[width]}) * {count} + {part}]"

    def own_item(self, place, depth=1, width=None):
        if self.chance(0.2) and width is None:
            return f"local[{self.choose(['v2 % 6', '1', '5'])}]"
        if self.cooperates and self.chance(0.2) and width in (None, self.shared_width):
            return "slots[thread]"
        return self.item_of("id", place, depth, width)

    def variable(self):
        return f"v{self.random.randrange(4)}"

    def wide(self, place):
        return f"(uint64_t({self.value(place, depth=1)}) << 29 ^ {self.value(place)})"

    # --- Statements. Each method gives some lines. ---

    def assign(self, place):
        return [f"{self.variable()} {self.choose(['+=', '^=', '-='])} {self.value(place, depth=3)};"]

    def store(self, place):
        return [f"{self.own_item(place)} {self.choose(['=', '=', '+=', '^='])} {self.wide(place)};"]

    def store_through_pointer(self, place):
        width = self.choose(self.widths)
        pointers = [f"&{self.own_item(place, width=width)}" for _ in range(2)]
        if self.chance(0.4):
            pointers[1] = f"reinterpret_cast<{TYPES[width]}*>(local) + {self.variable()} % 3"
        pointer = f"{self.condition(place, THREAD)} ? {pointers[0]} : {pointers[1]}"
        return [f"{self.variable()} += {self.choose(['stir', 'stir_apart'])}({pointer}, {self.value(place)});"]

    def copy_bytes(self, place):
        size = self.random.randint(1, self.cell)
        cell = f"&bytes[(id + {LEAD - self.starts[1]}) * {self.cell}]"
        inside = f"{cell} + {self.random.randint(0, self.cell - size)}"
        count = self.choose([size, f"{self.variable()} % {size + 1}"])
        return [self.choose([f"std::memcpy({inside}, local, {count});", f"std::memcpy(local, {inside}, {count});",
                             f"std::memmove({inside}, {cell}, {count});",
                             f"std::memset({inside}, int({self.variable()}), {count});"])]

    def reduce_atomically(self, place):
        operation = self.choose(OPERATIONS if self.uses_atomics else REDUCTIONS)
        bank = f"{COUNTERS} * ({self.value(place, depth=1)} % 2)"
        target = f"counters[{bank} + {OPERATIONS.index(operation)}]"
        if operation in ("min", "max") and self.seed % 2 == 0:
            target = f"reinterpret_cast<int&>({target})"
        return [f"atomic::{operation}({target}, {self.value(place)});"]

    def use_atomic(self, place):
        operand = self.value(place)
        forms = [
            [f"atomic::add(counters[{TICKET_SUM}], std::rotl(atomic::add(counters[{TICKETS}], 1u) * 40503u, 7));"],
            [f"add_by_swapping(counters[{SWAPPED}], {operand});"],
            [f"atomic::add(wide_counter[0], {self.wide(place)});"],
            [f"atomic::add(float_counter[0], float({operand} % 4));"],
            [f"{self.choose(['group', 'grid'] if self.cooperates else ['grid'])}::fence();"]]
        if 4 in self.widths and not place.reading:
            own = self.item_of("id", place, 1, 4)
            forms += [[f"{self.variable()} += atomic::{self.choose(OPERATIONS + ['exchange'])}({own}, {operand});"]] * 2
        return self.choose(forms)

    def branch(self, place):
        level = self.any_level()
        lines = [f"if ({self.condition(place, level)}) {{", *self.block(place.inside(level))]
        if self.chance(0.5):
            lines += ["} else {", *self.block(place.inside(level))]
        return [*lines, "}"]

    def switch(self, place):
        level = self.any_level()
        lines = [f"switch ({self.value(place, level, 1)} % 5) {{"]
        for label in ("case 0", "case 3", "default"):
            lines += [f"{label}: {{", *self.block(place.inside(level, loop_level=None), 2)]
            lines += ["} break;" if self.chance(0.6) else "}"]
        return [*lines, "}"]

    def loop(self, place):
        level = self.any_level()
        counter = self.name("k")
        count = self.choose([f"{self.value(place, level, 1)} % 4", self.random.randint(1, 4)])
        inner = place.inside(level)
        inner = replace(inner, loop_level=inner.level).knowing(counter, inner.level)
        return [f"for (uint32_t {counter} = 0, {counter}_end = {count}; {counter} < {counter}_end; ++{counter}) {{",
                *self.block(inner), "}"]

    def loop_with_two_entries(self, place):
        level = self.any_level()
        name = self.name("cycle")
        inner = place.inside(level, loop_level=None)
        return ["{", f"int {name} = 0;", f"if ({self.condition(place, level)}) goto {name}_middle;",
                f"{name}_top: {{", *self.block(inner, 2), "}", f"{name}_middle: {{", *self.block(inner, 2), "}",
                f"if (++{name} < 3) goto {name}_top;", "}"]

    def jump(self, place):
        return [f"if ({self.condition(place, place.loop_level)}) {self.choose(['break', 'continue'])};"]

    def leave(self, place):
        return [f"if ({self.value(place, self.any_level(), 1)} % 7 == 3) {{ out[id] = v0 ^ v1 ^ v2 ^ v3; return; }}"]

    def exchange(self, place):
        """Reads other threads' cells."""
        other = f"({self.value(place, depth=1)} % {self.size})"
        item = self.choose([f"slots[{other}]", self.item_of(f"(id - thread + {other})", place, 1)])
        agreed = self.name("agreed")
        inner = place.inside(GROUP, loop_level=None, reading=True).knowing(agreed, GROUP)
        return ["{", "group::barrier();", f"{self.variable()} += fold({item});",
                f"const uint32_t {agreed} = fold(slots[{self.value(place, GROUP, 1)} % {self.size}]);",
                *self.block(inner, 2), "group::barrier();", "}"]

    def count_in_shared(self, place):
        operation = self.choose(OPERATIONS)
        return ["group::barrier();", f"if ({self.condition(place, THREAD)}) atomic::{operation}(tally[0], {self.value(place)});",
                "group::barrier();", f"{self.variable()} ^= tally[0];"]

    def agree(self, place, level, expression):
        """Gives a block a value on which the group or warp agrees."""
        name = self.name("agreed")
        return ["{", f"const uint32_t {name} = {expression};", f"{self.variable()} += {name};",
                *self.block(place.inside(GROUP).knowing(name, level), 2), "}"]

    def vote_in_group(self, place):
        vote = self.choose(["barrier_count", "barrier_and", "barrier_or"])
        return self.agree(place, GROUP, f"group::{vote}({self.condition(place, THREAD)})")

    def vote_in_warp(self, place):
        form = self.choose(["fold(warp::ballot({}))", "warp::any({})", "warp::all({})"])
        return self.agree(place, WARP, form.format(self.condition(place, THREAD)))

    def shuffle(self, place):
        step = self.choose([self.random.randrange(6), f"int({self.value(place, WARP, 1)} % 9)"])
        function, how = self.choose([("shuffle", f"int({self.value(place, depth=1)} % 64)"), ("shuffle_up", step),
                                     ("shuffle_down", step), ("shuffle_xor", step)])
        width = self.choose(["warp::size()", 2, 4, 8, 16, f"1 << {self.value(place, WARP, 1)} % 6"])
        source = {"shuffle": "warp::lane() / width * width + how % width",
                  "shuffle_up": "warp::lane() % width >= how ? warp::lane() - how : warp::lane()",
                  "shuffle_down": "unless_past_segment(warp::lane() + how, width)",
                  "shuffle_xor": "unless_past_segment(warp::lane() ^ how, width)"}
        moved = self.choose([self.value, self.wide])(place)
        return ["{", f"const int how = {how};", f"const int width = {width};",
                f"const uint32_t got = fold(warp::{function}({moved}, how, width));",
                f"if (warp::ballot(true) >> ({source[function]}) & 1) {self.variable()} += got;", "}"]

    def exchange_in_warp(self, place):
        other = f"std::min(thread - warp::lane() + {self.value(place, depth=1)} % warp::size(), {self.size - 1}u)"
        return ["warp::barrier();", f"{self.variable()} += fold(slots[{other}]);", "warp::barrier();"]

    def fold_together(self, place):
        scope = self.choose(["warp", "group"] if place.level == GROUP else ["warp"])
        forms = ["reduce({})", "inclusive_scan({})", "exclusive_scan({}, 5u)", "reduce({}, std::bit_xor<>())"]
        forms += [f"broadcast({{}}, {self.random.randrange(self.size)})"] if scope == "group" else []
        return [f"{self.variable()} += {scope}::{self.choose(forms).format(self.value(place))};"]

    def any_level(self):
        return self.choose([GROUP, GROUP, WARP, THREAD, THREAD])

    def statement(self, place):
        self.budget -= 1
        nests = place.depth < 4 and self.budget > 0
        in_warp = self.cooperates and place.level <= WARP
        in_group = self.cooperates and place.level == GROUP
        writes = not place.reading
        weights = {
            self.assign: 3, self.reduce_atomically: 1, self.use_atomic: self.uses_atomics,
            self.store: 4 * writes, self.store_through_pointer: writes, self.copy_bytes: writes,
            self.branch: 3 * nests, self.loop: 3 * nests, self.switch: 0.5 * nests,
            self.loop_with_two_entries: 0.5 * nests, self.leave: self.returns,
            self.jump: 2 * (place.loop_level is not None and place.level == place.loop_level),
            self.exchange: 3 * (in_group and nests), self.count_in_shared: in_group,
            self.vote_in_group: in_group and nests, self.vote_in_warp: in_warp and nests,
            self.shuffle: 2 * in_warp, self.exchange_in_warp: in_warp,
            self.fold_together: in_warp and not self.returns}
        return self.random.choices(list(weights), list(weights.values()))[0](place)

    def block(self, place, most=3):
        return ["  " + line for _ in range(self.random.randint(1, most)) for line in self.statement(place)]

    # --- The whole ---

    def kernel(self):
        parameters = ["View<const uint32_t> in", "View<uint32_t> out", "std::array<View<uint8_t>, 3> banks",
                      "View<uint32_t> counters", "View<uint64_t> wide_counter", "View<float> float_counter",
                      "uint32_t given", "Specialized<uint32_t> fixed"]
        parameters += [f"View<{TYPES[width]}> {VIEWS[width]}" for width in self.widths]
        values = [("given", GROUP), ("uint32_t(fixed)", GROUP), ("id", THREAD)] + [(f"v{n}", THREAD) for n in range(4)] * 2
        if self.cooperates:
            kind = TYPES[self.shared_width]
            array = f"dynamic_shared<{kind}>()" if self.is_dynamic else f"shared_array<{kind}, {self.size}>()"
            start = ["const uint32_t thread = group::linear_index();",
                     "const uint32_t team = grid::index().y * grid::size().x + grid::index().x;",
                     f"const uint32_t id = team * {self.size} + thread;", f"const auto slots = {array};",
                     "const auto tally = shared_array<uint32_t, 1>();", "slots[thread] = in[id];",
                     "if (thread == 0) tally[0] = given;"]
            values += [("team", GROUP), ("(thread / warp::size())", WARP), ("thread", THREAD)]
        elif len(self.extent) == 1:
            parameters.insert(0, "Index1D index")
            start = ["const uint32_t id = index;"]
        else:
            parameters.insert(0, "Index2D index")
            start = [f"const uint32_t id = index.y * {self.extent[0]} + index.x;"]
        start += ["uint32_t v0 = in[id], v1 = id, v2 = given + id, v3 = 1;",
                  "alignas(8) uint32_t local[6] = {v0, 1, 2, v1, 4, 5};"]
        body = []
        while self.budget > 0:
            body += self.statement(Place(values=tuple(values)))
        end = ["out[id] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + local[v0 % 6];"]
        return [f"void kernel({', '.join(parameters)}) {{", *("  " + line for line in start + body + end), "}"]

    def launch(self):
        if self.cooperates:
            shared = self.size * self.shared_width if self.is_dynamic else 0
            extent = "Groups{Index2D{%d, %d}, Index3D{%d, %d, %d}, %d}" % (*self.grid, *self.group, shared)
        else:
            extent = ("%d" if len(self.extent) == 1 else "Index2D{%d, %d}") % self.extent
        views = [f"cells.subview({self.starts[width] * self.cell}, {(self.threads + LEAD - self.starts[width]) * self.cell})"
                 f".cast<{TYPES[width]}>()" for width in self.widths]
        own = f"cells.subview({LEAD * self.cell})"
        return f"""
Words run(Accelerator& gpu) {{
  Storage on(gpu, {self.seed}, {max(self.threads, INPUTS)}, {(self.threads + LEAD) * self.cell}, {2 * COUNTERS});
  const View<uint8_t> cells = on.cells.view().cast<uint8_t>();
  const std::array banks{{{own}, on.other_cells.view().cast<uint8_t>(), {own}}};
  gpu.launch<kernel>({extent}, on.in, on.out, banks, on.counters, on.wide_counter.view().cast<uint64_t>(),
                     on.float_counter.view().cast<float>(), {self.random.getrandbits(32)}u,
                     Specialized({self.random.randrange(9)}u), {", ".join(views)});
  return on.everything();
}}"""


def generate(seed):
    generator = Generator(seed)
    source = "\n".join(generator.kernel()) + "\n" + generator.launch()
    return Program(f"parallel_{seed}", source, header="differential/parallel_support.hpp",
                   checked=generator.chance(0.15), coarsen=generator.chance(0.7))
