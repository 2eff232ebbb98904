// Times kernels with one index on each thread, and with as many as kiln chooses, on the back end
// that KILN_BACKEND names. The two must give the same bits.

#include <cstdint>
#include <kiln/kiln.hpp>
#include <optional>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "kernels.hpp"

namespace bench {
namespace {

using Word = std::uint32_t;

constexpr int large = 8192;
constexpr int words = large * large;
constexpr int sums_in_digest = 4096;

Word hashed(Word x) {
  x = (x ^ (x >> 16)) * 0x45D9F3BU;
  return x ^ (x >> 15);
}

/// As floats, the words lie between 1 and 2.
void scramble(kiln::Index1D i, Word seed, kiln::View<Word> out) {
  out[i] = 0x3F80'0000U | hashed(hashed(i + seed)) >> 9;
}

void sum_up(kiln::Index1D i, kiln::View<const Word> in, kiln::View<Word> digest) {
  kiln::atomic::add(digest[i % sums_in_digest], hashed(in[i] + i));
}

template <class T>
kiln::View<T> whole(kiln::Buffer<Word>& buffer) {
  return buffer.view()
      .subview(0, words * sizeof(Word) / sizeof(T) * sizeof(T) / sizeof(Word))
      .cast<T>();
}

/// An accelerator with one setting of coarsening, and its data.
class Device {
 public:
  explicit Device(std::optional<bool> coarsen)
      : gpu_(kiln::Context().create_accelerator({.checked = false, .coarsen = coarsen})) {
    gpu_.launch<scramble>(words, 1U, in_);
  }

  template <auto kernel>
  Side side(auto extent, int width) {
    const auto launch = [=, this]<class In, class Out>(void (*)(
                            decltype(extent), int, kiln::View<const In>, kiln::View<Out>)) {
      gpu_.launch<kernel>(extent, width, whole<In>(in_), whole<Out>(out_));
    };
    const Side bare{[=] { launch(kernel); }, [this] { gpu_.synchronize(); }};
    // An untimed launch takes the GPU, and its caches, back from the other accelerator.
    return {bare.call, bare.wait, [=] { sample(bare); }};
  }

  /// Of the output of one launch.
  std::vector<Word> digest(const Side& side) {
    auto sums = gpu_.allocate<Word>(sums_in_digest);
    gpu_.launch<scramble>(words, 2U, out_);
    side.call();
    gpu_.launch<sum_up>(words, out_, sums);
    return sums.download();
  }

 private:
  kiln::Accelerator gpu_;
  kiln::Buffer<Word> in_ = gpu_.allocate<Word>(words);
  kiln::Buffer<Word> out_ = gpu_.allocate<Word>(words);
};

class Trials {
 public:
  bool run() {
    using namespace kernels;
    constexpr int odd = large - 1;
    time<fill>("Fill", words);
    time<saxpy<float>>("saxpy", words);
    time<saxpy<float>>("saxpy, 2^20 floats", 1 << 20);
    time<shifted_saxpy>("saxpy, misaligned", words - 2);
    time<black_scholes>("Black-Scholes", words / 4);
    time<move_points>("Sum of points of 12 bytes", words / 3);
    time<look_up>("Look-up in a table", words);
    time<keep_large>("Store under a condition", words);
    time<invert>("Inversion of bytes", 4 * words);
    time<grey>("RGBA to grey", words);
    time<stencil>("Stencil", Index2D{large, large});
    time<stencil>("Stencil, odd width", Index2D{odd, odd}, odd);
    time<stencil>("Stencil, 1024 x 1024", Index2D{1024, 1024}, 1024);
    time<flat_stencil>("Stencil, by one index", words);
    time<diffuse>("Stencil in 3D", kiln::Index3D{400, 400, 400}, 400);
    time<life>("Life", Index2D{large, large});
    time<blur<1>>("3 x 3 blur of bytes", Index2D{large, large});
    time<blur<2>>("5 x 5 blur of bytes", Index2D{large, large});
    time<blur<2>>("5 x 5 blur, odd width", Index2D{odd, odd}, odd);
    time<guarded_blur>("5 x 5 blur, with guards", Index2D{large, large});
    time<transpose>("Transpose without tiles", Index2D{large, large});
    time<square_matrix>("Matrix product without tiles", Index2D{1024, 1024}, 1024);
    return table_.finish();
  }

 private:
  template <auto kernel>
  void time(const char* title, auto extent, int width = large) {
    const Side coarsened = coarsened_.side<kernel>(extent, width);
    const Side plain = plain_.side<kernel>(extent, width);
    const bool agree = coarsened_.digest(coarsened) == plain_.digest(plain);
    const auto times = measure({coarsened, plain}, {.calls = 10, .warm_ups = 2, .samples = 9});
    table_.add(title, {times[0].total, times[1].total, Ratio{times[0].total / times[1].total},
                       Verdict{agree}});
  }

  Device coarsened_{std::nullopt};
  Device plain_{false};
  Table table_{{"Kernel", "As kiln chooses (ms)", "One index (ms)", "Ratio", "Results"}};
};

}  // namespace
}  // namespace bench

int main() {
  return bench::exit_status([] { return bench::Trials().run(); });
}
