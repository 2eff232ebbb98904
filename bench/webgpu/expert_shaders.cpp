// Six of the workloads with one source, as an expert would write them in WGSL: with the sizes as
// constants, vectors where they help, and loops unrolled, since wgpu keeps drivers from that.
#include <map>
#include <string>

#include "../shader.hpp"

namespace bench {
namespace {

/// The text once for each number below `count`, with that number for each `#`.
std::string unrolled(int count, const std::string& text) {
  std::string all;
  for (int number = 0; number < count; ++number) {
    for (const char letter : text)
      all += letter == '#' ? std::to_string(number) : std::string{letter};
  }
  return all;
}

std::string binding(int number, const std::string& access, const std::string& name,
                    const std::string& element) {
  return "@group(0) @binding(" + std::to_string(number) + ") var<storage, " + access + "> " + name +
         ": array<" + element + ">;\n";
}
std::string input(int number, const std::string& name, const std::string& element) {
  return binding(number, "read", name, element);
}
std::string output(int number, const std::string& name, const std::string& element) {
  return binding(number, "read_write", name, element);
}

/// Runs `body` for each `i` below `threads`, a power of two.
ExpertShader over(int threads, const std::string& declarations, const std::string& body,
                  bool is_fast, int group = 256) {
  return {"@group(0) @binding(0) var<uniform> threads: u32;\n" + declarations +
              "@compute @workgroup_size(" + std::to_string(group) + R"()
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if (i >= threads) { return; }
)" + body + "}\n",
          threads, threads / group, is_fast};
}

ExpertShader column_dot() {
  return over(4096, input(1, "m", "f32") + input(2, "v", "f32") + output(3, "o", "f32"),
              "var sum = 0.0;\nfor (var r = 0u; r < 16384; r += 32) {\n" +
                  unrolled(32, "let m# = m[(r + #) * 4096 + i]; let v# = v[r + #];\n") +
                  unrolled(32, "sum += m# * v#;\n") + "}\no[i] = sum;\n",
              /*is_fast=*/false, /*group=*/64);
}

ExpertShader gelu() {
  return over(1 << 23, input(1, "xs", "vec4f") + output(2, "o", "vec4f"), R"(
  let x = xs[i];
  o[i] = 0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)));
)",
              /*is_fast=*/true);
}

ExpertShader adam() {
  return over(1 << 23,
              input(1, "xs", "vec4f") + output(2, "y", "vec4f") + output(3, "z", "vec4f") +
                  output(4, "o", "vec4f"),
              R"(
  let x = xs[i];
  let m = 0.9 * y[i] + 0.1 * x;
  let v = 0.99 * z[i] + 0.01 * x * x;
  let weights = o[i];
  y[i] = m;
  z[i] = v;
  o[i] = weights - 1e-3 * (m / (1 - pow(0.9, 7.0))) / (sqrt(v / (1 - pow(0.99, 7.0))) + 1e-8);
)",
              /*is_fast=*/true);
}

ExpertShader lennard_jones() {
  return over(1 << 19, input(1, "p", "vec4f") + input(2, "l", "u32") + output(3, "f", "f32") + R"(
fn force(d: vec3f) -> vec3f {
  let r2 = dot(d, d) + 1;
  let inverse = 1 / r2;
  let sixth = inverse * inverse * inverse;
  return d * select(0.0, inverse * sixth * (1.5 * sixth - 2), r2 < 200);
}
)",
              "let own = p[i].xyz;\nvar sum = vec3f();\nfor (var k = 0u; k < 64; k += 8) {\n" +
                  unrolled(8, "let l# = l[(k + #) * 524288 + i];\n") +
                  unrolled(8, "sum += force(own - p[l#].xyz);\n") +
                  "}\nf[i] = sum.x + sum.y + sum.z;\n",
              /*is_fast=*/true);
}

/// A thread has four pixels, which are three words.
ExpertShader resize_rgb() {
  return over(1 << 22, input(1, "a", "u32") + output(2, "b", "u32") + R"(
fn bytes(word: u32) -> vec3f { return vec3f(vec3u(word, word >> 8, word >> 16) & vec3u(255)); }

fn across(at: u32, u: f32) -> vec3f {
  let shift = at % 4 * 8;
  let middle = a[at / 4 + 1];
  let low = (a[at / 4] >> shift) | ((middle << 1) << (31 - shift));
  let high = (middle >> shift) | ((a[at / 4 + 2] << 1) << (31 - shift));
  return bytes(low) * (1 - u) + bytes((low >> 24) | (high << 8)) * u;
}

fn pixel(column: u32, row: u32) -> u32 {
  let place = vec2f(f32(column), f32(row)) * (2998.0 / 4096);
  let part = fract(place);
  let at = (u32(place.y) * 3000 + u32(place.x)) * 3;
  let colour = vec3u(across(at, part.x) * (1 - part.y) + across(at + 9000, part.x) * part.y);
  return colour.x | (colour.y << 8) | (colour.z << 16);
}
)",
              unrolled(4, "let p# = pixel(i % 1024 * 4 + #, i / 1024);\n") + R"(
  b[3 * i] = p0 | (p1 << 24);
  b[3 * i + 1] = (p1 >> 8) | (p2 << 16);
  b[3 * i + 2] = (p2 >> 16) | (p3 << 8);
)",
              /*is_fast=*/false);
}

ExpertShader jacobi_eigen() {
  std::string sweep;
  for (const char p : {'0', '1', '2'}) {
    for (char q = static_cast<char>(p + 1); q < '4'; ++q) {
      sweep += std::string("{ const p = ") + p + "; const q = " + q + R"(;
  if (abs(a[p][q]) >= 1e-7) {
    let theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
    let t = select(1.0, -1.0, theta < 0) / (abs(theta) + sqrt(theta * theta + 1));
    let c = inverseSqrt(t * t + 1);
    let s = t * c;
)" +
               unrolled(4,
                        "{ let u = a[#][p]; let v = a[#][q]; a[#][p] = c * u - s * v; a[#][q] = s "
                        "* u + c * v; }\n") +
               "let u = a[p]; let v = a[q]; a[p] = c * u - s * v; a[q] = s * u + c * v;\n} }\n";
    }
  }
  return over(1 << 20, input(1, "m", "mat4x4f") + output(2, "o", "f32"),
              "var a = m[i];\na += transpose(a);\nfor (var sweep = 0; sweep < 6; sweep++) {\n" +
                  sweep + "}\no[i] = max(max(a[0][0], a[1][1]), max(a[2][2], a[3][3]));\n",
              /*is_fast=*/true);
}

}  // namespace

std::optional<ExpertShader> expert_shader(const std::string& workload) {
  const std::map<std::string, ExpertShader (*)()> all{{"column_dot", column_dot},
                                                      {"gelu", gelu},
                                                      {"adam", adam},
                                                      {"lennard_jones", lennard_jones},
                                                      {"resize_rgb", resize_rgb},
                                                      {"jacobi_eigen", jacobi_eigen}};
  const auto found = all.find(workload);
  return found == all.end() ? std::nullopt : std::optional(found->second());
}

}  // namespace bench
