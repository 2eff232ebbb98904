// The instructions of NVIDIA's GPUs that tiles use. An address in shared memory has 32 bits.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "kiln/detail/matrix/operand.hpp"

namespace kiln::detail::ptx {

/// Text that is put together while compiling.
template <std::size_t size>
struct Text {
  char letters[size]{};

  constexpr Text() = default;
  constexpr Text(const char (&literal)[size]) { std::copy_n(literal, size, letters); }

  template <std::size_t more>
  constexpr Text<size + more - 1> operator+(const Text<more>& rest) const {
    Text<size + more - 1> whole;
    std::copy_n(rest.letters, more, std::copy_n(letters, size - 1, whole.letters));
    return whole;
  }
};

/// See kiln_assembly.
template <Text text, class Item>
[[gnu::always_inline]] inline void update(Item* items, int count, std::integral auto... operands) {
  kiln_assembly(text.letters, items, count, int{sizeof(Item)}, int{std::floating_point<Item>},
                operands...);
}

template <Text text>
[[gnu::always_inline]] inline void run(std::integral auto... operands) {
  update<text, int>(nullptr, 0, operands...);
}

template <Text text, class Result = int>
[[gnu::always_inline]] inline Result get(std::integral auto... operands) {
  Result result{};
  update<text>(&result, 1, operands...);
  return result;
}

inline std::uint64_t bits_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// A barrier for the group. A fault ends a thread, and the others then end here, since tensor cores
/// and arrival barriers would wait for it.
inline void go_on_together(int threads) {
  run<"{ .reg .b32 n; .reg .pred p; barrier.red.popc.u32 n, 0, 1; setp.ne.u32 p, n, #1; @p exit; "
      "}">(threads);
}

// --- Shared memory -------------------------------------------------------------------------------

inline int shared_address(const void* pointer) {
  return get<"{ .reg .b64 a; cvta.to.shared.u64 a, #1; cvt.u32.u64 #0, a; }">(bits_of(pointer));
}

inline bool is_global(const void* pointer) {
  return get<"{ .reg .pred p; isspacep.global p, #1; selp.b32 #0, 1, 0, p; }">(bits_of(pointer)) !=
         0;
}

inline std::uint32_t load_byte(int address) {
  return get<"ld.shared.u8 #0, [#1];", std::uint32_t>(address);
}

template <class Word>
Word load(int address) {
  if constexpr (sizeof(Word) == 8) return get<"ld.shared.b64 #0, [#1];", Word>(address);
  return get<"ld.shared.b32 #0, [#1];", Word>(address);
}

inline void store_chunk(int address, std::uint32_t (&words)[4]) {
  update<"st.shared.v4.b32 [#1], {#0};">(words, 4, address);
}

/// Four matrices of 8 x 8 half-words. Each lane names one of their rows.
inline void load_matrices(std::uint32_t* words, int address, bool transposes) {
  if (transposes)
    return update<"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {#0}, [#1];">(words, 4, address);
  update<"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {#0}, [#1];">(words, 4, address);
}

// --- Copies of 16 bytes, which run in the background ---------------------------------------------

inline void copy_chunk(int to, const void* from) {
  run<"{ .reg .b64 g; cvta.to.global.u64 g, #2; cp.async.cg.shared.global [#1], [g], 16; }">(
      to, bits_of(from));
}

/// Reads only that many bytes, and makes the others zero.
inline void copy_part_of_chunk(int to, const void* from, int bytes) {
  run<"{ .reg .b64 g; cvta.to.global.u64 g, #2; cp.async.cg.shared.global [#1], [g], 16, #3; }">(
      to, bits_of(from), bytes);
}

inline void end_batch_of_copies() { run<"cp.async.commit_group;">(); }
inline void wait_for_copies(int batches_left) { run<"cp.async.wait_group #1;">(batches_left); }

/// A barrier in shared memory at which threads arrive without waiting. Its phases alternate.
struct ArrivalBarrier {
  static constexpr int bytes = 8;
  int address = 0;

  void create(int threads) const { run<"mbarrier.init.shared.b64 [#1], #2;">(address, threads); }
  void destroy() const { run<"mbarrier.inval.shared.b64 [#1];">(address); }

  /// The thread counts as there once its stores and copies so far are done.
  void arrive() const {
    run<"cp.async.mbarrier.arrive.shared.b64 [#1];">(address);
    run<"{ .reg .b64 s; mbarrier.arrive.shared.b64 s, [#1]; }">(address);
  }

  /// The phase then also lasts until bulk copies have brought that many bytes.
  void arrive_and_expect(int count) const {
    run<"{ .reg .b64 s; mbarrier.arrive.expect_tx.shared::cta.b64 s, [#1], #2; }">(address, count);
  }

  void wait(int phase) const {
    run<"{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [#1], #2; @!p bra again; "
        "}">(address, phase);
  }
};

// --- Bulk copies, of a box of a volume at a time -------------------------------------------------

/// What tells the copy engine a volume's address, extent and strides, and the extent of its boxes.
struct alignas(128) TensorMap {
  std::uint32_t words[32];
};

/// Of a volume whose x is contiguous. Its boxes are one plane of 128-byte lines, and are swizzled.
struct MappedVolume {
  const void* start;
  int element_bytes;
  Index3D extent;
  std::uint64_t line_bytes, plane_bytes;
  int box_lines;
};

/// A whole warp calls it. `draft` is the shared address of room for a map.
inline void write_map(TensorMap* map, int draft, int lane, const MappedVolume& volume) {
  constexpr Text set = "tensormap.replace.tile.";
  constexpr Text word = ".shared::cta.b1024.b32 [#1], ";
  constexpr Text wide = ".shared::cta.b1024.b64 [#1], ";
  run<"st.shared.b32 [#1], 0;">(draft + 4 * lane);
  kiln_warp_barrier();
  if (lane == 0) {
    const int extent[]{volume.extent.x, volume.extent.y, volume.extent.z};
    const int box[]{128 / volume.element_bytes, volume.box_lines, 1};
    run<set + Text("global_address") + wide + Text("#2;")>(draft, bits_of(volume.start));
    run<set + Text("rank") + word + Text("2;")>(draft);  // One less than the count of axes.
    matrix::unrolled(3, [&](int axis) {
      run<set + Text("box_dim") + word + Text("#2, #3;")>(draft, axis, box[axis]);
      run<set + Text("global_dim") + word + Text("#2, #3;")>(draft, axis, extent[axis]);
      run<set + Text("element_stride") + word + Text("#2, 1;")>(draft, axis);
    });
    run<set + Text("global_stride") + wide + Text("0, #2;")>(draft, volume.line_bytes);
    run<set + Text("global_stride") + wide + Text("1, #2;")>(draft, volume.plane_bytes);
    run<set + Text("elemtype") + word + Text("#2;")>(draft, volume.element_bytes / 2);  // Unsigned.
    run<set + Text("interleave_layout") + word + Text("0;")>(draft);
    run<set + Text("swizzle_mode") + word + Text("3;")>(draft);
    run<set + Text("fill_mode") + word + Text("0;")>(draft);  // Zeros lie around the volume.
  }
  kiln_warp_barrier();
  run<"tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[#1], [#2], 128;">(bits_of(map), draft);
}

/// Comes between the writing of a map and a thread's first use of it.
inline void acquire(const TensorMap* map) {
  run<"fence.proxy.tensormap::generic.acquire.gpu [#1], 128;">(bits_of(map));
}

inline void copy_box(int to, const TensorMap* map, Index3D corner, ArrivalBarrier arrivals) {
  run<"cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [#1], [#2, {#3, "
      "#4, #5}], [#6];">(to, bits_of(map), corner.x, corner.y, corner.z, arrivals.address);
}

// --- Tensor cores --------------------------------------------------------------------------------

/// What a register of an operand holds.
template <class In>
using Word = std::conditional_t<sizeof(In) == 8, std::uint64_t, std::uint32_t>;

/// Of one instruction.
template <class In>
inline constexpr int depth_of = sizeof(In) == 8 ? 8 : 32 / int{sizeof(In)};

/// The depth in an instruction's name, and its types. A float counts as TF32.
template <class In>
constexpr auto depth_and_types(auto between) {
  if constexpr (std::same_as<In, Half>)
    return Text("k16") + between + Text(".f32.f16.f16");
  else if constexpr (std::same_as<In, BFloat16>)
    return Text("k16") + between + Text(".f32.bf16.bf16");
  else if constexpr (std::same_as<In, float>)
    return Text("k8") + between + Text(".f32.tf32.tf32");
  else if constexpr (std::same_as<In, double>)
    return Text("k8") + between + Text(".f64.f64.f64");
  else if constexpr (std::same_as<In, std::int8_t>)
    return Text("k32") + between + Text(".s32.s8.s8");
  else
    return Text("k32") + between + Text(".s32.u8.u8");
}

template <class Sum>
constexpr Text<5> type_of_sum() {
  return std::integral<Sum> ? Text(".s32") : sizeof(Sum) == 8 ? Text(".f64") : Text(".f32");
}

/// A warp adds a product to 16 x 8 sums.
template <class In, class Sum>
void multiply_in_warp(Sum* sums, const Word<In>* a, const Word<In>* b) {
  if constexpr (std::same_as<In, double>) {
    if (matrix::unit_of_device() < MatrixUnit::warpgroups) {
      return matrix::unrolled(4, [&](int part) {
        update<"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {#0}, {#1}, {#2}, {#0};">(
            sums + part % 2 * 2, 2, a[part], b[part / 2]);
      });
    }
  }
  update<Text("mma.sync.aligned.m16n8") + depth_and_types<In>(Text(".row.col")) +
         type_of_sum<Sum>() + Text(" {#0}, {#1, #2, #3, #4}, {#5, #6}, {#0};")>(
      sums, 4, a[0], a[1], a[2], a[3], b[0], b[1]);
}

/// A matrix in shared memory, as a warpgroup reads it.
struct Described {
  std::uint64_t descriptor;
  int is_transposed;
};

template <class In>
inline constexpr auto warpgroup_opcode =
    Text("wgmma.mma_async.sync.aligned.m64n#1") + depth_and_types<In>(Text(""));

/// Four warps start adding a product to 64 rows of sums.
template <class In, class Sum>
void multiply_in_warpgroup(Sum* sums, int columns, Described a, Described b) {
  constexpr auto start = warpgroup_opcode<In> + Text(" {#0}, #2, #3, 1");
  if constexpr (sizeof(In) == 2) {
    update<start + Text(", 1, 1, #4, #5;")>(sums, columns / 2, columns, a.descriptor, b.descriptor,
                                            a.is_transposed, b.is_transposed);
  } else if constexpr (sizeof(In) == 4) {
    update<start + Text(", 1, 1;")>(sums, columns / 2, columns, a.descriptor, b.descriptor);
  } else {
    update<start + Text(";")>(sums, columns / 2, columns, a.descriptor, b.descriptor);
  }
}

/// The same, with the left side in registers.
template <class In, class Sum>
void multiply_in_warpgroup(Sum* sums, int columns, const std::uint32_t* a, Described b) {
  update<warpgroup_opcode<In> + Text(" {#0}, {#2, #3, #4, #5}, #6, 1, 1, 1, #7;")>(
      sums, columns / 2, columns, a[0], a[1], a[2], a[3], b.descriptor, b.is_transposed);
}

/// Lets warpgroups and the copy engine see what this thread has stored in shared memory. A finished
/// copy needs no such help.
inline void publish_to_warpgroups() { run<"fence.proxy.async.shared::cta;">(); }

// The registers pass through these two, so that no use of them moves across.
void begin_batch_of_products(auto* registers, int count) {
  update<"wgmma.fence.sync.aligned;">(registers, count);
}
void wait_for_products(auto* registers, int count, int batches_left) {
  update<"wgmma.wait_group.sync.aligned #1;">(registers, count, batches_left);
}
inline void end_batch_of_products() { run<"wgmma.commit_group.sync.aligned;">(); }

}  // namespace kiln::detail::ptx
