// Times kernels with one index on each thread, and as kiln spreads them by itself, on the back end
// that KILN_BACKEND names. The two must give the same bits.

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <kiln/kiln.hpp>
#include <optional>
#include <string>
#include <vector>

#include "../turns.hpp"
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

struct Outcome {
  const char* title;
  double milliseconds;
  std::vector<Word> digest;
};

class Trials {
 public:
  explicit Trials(std::optional<bool> coarsen)
      : gpu_(kiln::Context().create_accelerator({.checked = false, .coarsen = coarsen})) {
    gpu_.launch<scramble>(words, 1U, in_);
  }

  std::vector<Outcome> run() {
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
    return std::move(outcomes_);
  }

 private:
  template <auto kernel>
  void time(const char* title, auto extent, int side = large) {
    constexpr int launches = 10;
    const auto launch = [&]<class In, class Out>(void (*)(decltype(extent), int,
                                                          kiln::View<const In>, kiln::View<Out>)) {
      gpu_.launch<kernel>(extent, side, whole<In>(in_), whole<Out>(out_));
    };
    auto digest = gpu_.allocate<Word>(sums_in_digest);
    gpu_.launch<scramble>(words, 2U, out_);
    launch(kernel);
    gpu_.launch<sum_up>(words, out_, digest);
    const auto sample = [&] {
      for (int left = launches; left > 0; --left) launch(kernel);
      gpu_.synchronize();
    };
    outcomes_.push_back({title, milliseconds({sample})[0] / launches, digest.download()});
  }

  template <class T>
  static kiln::View<T> whole(kiln::Buffer<Word>& buffer) {
    return buffer.view()
        .subview(0, words * sizeof(Word) / sizeof(T) * sizeof(T) / sizeof(Word))
        .cast<T>();
  }

  kiln::Accelerator gpu_;
  kiln::Buffer<Word> in_ = gpu_.allocate<Word>(words);
  kiln::Buffer<Word> out_ = gpu_.allocate<Word>(words);
  std::vector<Outcome> outcomes_;
};

bool compare() {
  const std::vector<Outcome> plain = Trials(false).run();
  const std::vector<Outcome> spread = Trials(std::nullopt).run();
  bool all_agree = true;
  std::printf(
      "| Kernel | One index (ms) | By itself (ms) | Ratio | Results |\n|---|--:|--:|--:|---|\n");
  for (std::size_t row = 0; row < plain.size(); ++row) {
    const bool agree = plain[row].digest == spread[row].digest;
    all_agree &= agree;
    std::printf("| %s | %.4f | %.4f | %.2f | %s |\n", plain[row].title, plain[row].milliseconds,
                spread[row].milliseconds, spread[row].milliseconds / plain[row].milliseconds,
                agree ? "same" : "DIFFERENT");
  }
  return all_agree;
}

}  // namespace
}  // namespace bench

int main() {
  try {
    return bench::compare() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
}
