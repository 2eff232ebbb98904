#include "backends/webgl/launches.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/webgl/log.hpp"
#include "backends/webgl/reports.hpp"
#include "kiln/error.hpp"
#include "passes/workarounds/loop_budget.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::webgl {
namespace {

/// Of each layer of the log, so that it takes at most 32 MiB, or 64 with the twin that it may need.
constexpr std::uint32_t most_log_texels = 1 << 18;

/// Of one thread. The time grows with the square of this, and any more would look like a hang.
constexpr std::uint32_t most_events = 1 << 18;

std::uint32_t word(std::int64_t number) { return static_cast<std::uint32_t>(number); }

std::array<std::uint32_t, 3> extent_of(const Work& work) {
  return {word(work.threads[0]), word(work.threads[1]), word(work.threads[2])};
}

template <class Draw>
void set_draw(Shader& shader, const Draw& draw) {
  std::array<std::uint32_t, sizeof draw / sizeof(std::uint32_t)> words{};
  std::memcpy(words.data(), &draw, sizeof draw);
  shader.set_vectors(draw_uniform, words);
}

void gather(Work& work, const std::vector<Footprint>& footprints) {
  Canvas& canvas = work.kernel->session.canvas();
  Shader& shader = work.kernel->gathering();
  work.use(shader);
  std::vector<std::pair<TextureBlock*, Canvas::Redrawn>> pending;
  for (const auto& [buffer, first, end, strides] : footprints) {
    TextureBlock* block = work.buffers[buffer].get();
    const std::int64_t words = block != nullptr ? static_cast<std::int64_t>(block->bytes / 4) : 0;
    const Span span{word(std::clamp<std::int64_t>(first, 0, words)),
                    word(std::clamp<std::int64_t>(end, 0, words))};
    if (span.first == span.end) continue;
    const Rectangle area = canvas.around(span);
    const bool is_loaded = work.kernel->plan.is_loaded[buffer];
    set_draw(shader, GatherDraw{extent_of(work), buffer, strides, word(first),
                                is_loaded ? word(area.y) : 0, is_loaded ? 1U : 0});
    (is_loaded ? *block->texture : canvas.blank()).bind(earlier_unit);
    if (is_loaded) {
      pending.emplace_back(block, canvas.redraw(*block->texture, area));
    } else {
      canvas.attach(*block->texture);
    }
    canvas.fill(is_loaded ? pending.back().second.area_in_spare() : area);
  }
  // Only now, since each draw must see what the first saw.
  for (auto& [block, redrawn] : pending) canvas.commit(block->texture, std::move(redrawn));
}

/// Threads that are logged together.
class Chunk {
 public:
  /// Takes as many of them as leave room for that many passes.
  Chunk(Work& work, std::uint32_t first, std::uint32_t left, std::uint32_t passes)
      : work_(work),
        canvas_(work.kernel->session.canvas()),
        scatter_(work.kernel->plan.scatter),
        first_(first),
        threads_(std::min(left, std::bit_floor(most_log_texels / passes))),
        stride_(threads_ <= log_width ? std::bit_ceil(threads_) : round_up(threads_, log_width)),
        log_(canvas_, scatter_.slots, stride_ * passes) {}

  std::uint32_t threads() const { return threads_; }
  Log& log() { return log_; }

  void draw_passes(std::uint32_t passes) {
    Shader& shader = work_.kernel->scattering();
    work_.use(shader);
    set_draw(shader, ScatterDraw{extent_of(work_), 0, first_, threads_, stride_});
    log_.draw(passes, stride_, scatter_.reads_log());
  }

 private:
  Work& work_;
  Canvas& canvas_;
  const Scatter& scatter_;
  std::uint32_t first_;
  std::uint32_t threads_;
  std::uint32_t stride_;  ///< The texels of a pass, which are whole rows or a part of one.
  Log log_;
};

struct Findings {
  bool is_full = false;
  bool has_reports = false;
};

Job examine(Work& work, Log& log, Findings& findings) {
  Session& session = work.kernel->session;
  const Plan& plan = work.kernel->plan;
  const std::optional<std::uint32_t>& reports = plan.scatter.reports;
  const bool may_be_cut = plan.scatter.reads_own_stores && plan.cuts_loops;
  const auto is_full = log.ask_if_last_pass_is_full();
  const auto has_reports = log.ask_if_any_is_in(
      reports ? std::optional(channel_of(*reports, EventKind::store)) : std::nullopt);
  const auto is_cut = log.ask_if_any_is_in(may_be_cut ? std::optional(cut_channel) : std::nullopt);
  session.gl().await_device();
  for (const Query* query : {is_full.get(), has_reports.get(), is_cut.get()}) {
    while (!query->is_answered()) {
      session.gl().await_device();
      co_await Job::later;
    }
  }
  if (is_cut->answer()) {
    throw KernelFault(
        format("kernel '{}' failed: {}", plan.launch.kernel_name, passes::loops_were_cut));
  }
  findings = {is_full->answer(), has_reports->answer()};
}

std::uint32_t more_passes(const Plan& plan, std::uint32_t passes) {
  if (passes * plan.scatter.slots <= most_events / 2) return passes * 2;
  throw UnsupportedFeature(
      format("a thread of kernel '{}' makes {} stores or more, which is too many for WebGL. Spread "
             "the work over more threads.",
             plan.launch.kernel_name, passes * plan.scatter.slots));
}

/// Nothing is stored until a chunk's log is whole, so one that proves too short can start over.
Job scatter(Work& work) {
  const Plan& plan = work.kernel->plan;
  const std::uint32_t threads = word(work.threads[0] * work.threads[1] * work.threads[2]);
  std::uint32_t passes = plan.scatter.passes;
  for (std::uint32_t first = 0; first < threads;) {
    Chunk chunk(work, first, threads - first, passes);
    Log& log = chunk.log();
    chunk.draw_passes(passes);
    Findings findings;
    if (plan.scatter.is_open_ended) co_await examine(work, log, findings);
    if (findings.is_full) {
      passes = more_passes(plan, passes);
      continue;
    }
    if (findings.has_reports) co_await file_reports(work, log);
    log.apply(plan.scatter.channels, work.buffers);
    first += chunk.threads();
  }
}

}  // namespace

Job run_launch(Work work) {
  Kernel& kernel = *work.kernel;
  const Plan& plan = kernel.plan;
  const auto footprints =
      plan.own_stores ? plan.own_stores->footprints(work.arguments, work.threads) : std::nullopt;
  if (footprints) {
    co_await kernel.session.compiled(kernel.gathering());
    gather(work, *footprints);
  } else if (!plan.scatter.channels.empty() || plan.scatter.reports) {
    co_await kernel.session.compiled(kernel.scattering());
    co_await scatter(work);
  }
}

}  // namespace kiln::webgl
