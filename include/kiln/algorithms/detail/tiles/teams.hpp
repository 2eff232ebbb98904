// Which threads of a merge sort take which piece. A piece gets a team: the fewest threads, as a
// power of two, that can hold it. The teams of one group have one size, so a group sorts one whole
// piece or many short ones.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/pieces.hpp"
#include "kiln/algorithms/detail/tiles/tiny_segments.hpp"
#include "kiln/kernel/grid.hpp"
#include "kiln/kernel/group.hpp"

namespace kiln::detail::tiles {

/// The elements that one team sorts, and the copy that they go to. By default there are none.
class SortTask {
 public:
  SortTask() = default;
  SortTask(const Span& span, int passes)
      : bits_(as_unsigned(span.first) << 16 | as_unsigned(span.size) << 1 |
              (is_in_spare(passes) ? 1 : 0)) {}

  int size() const { return static_cast<int>((bits_ & 0xFFFF) >> 1); }
  bool goes_to_spare() const { return (bits_ & 1) != 0; }

  /// Its part of either copy.
  auto among(const auto& pairs) const {
    return pairs.subview(static_cast<std::int64_t>(bits_ >> 16), size());
  }

 private:
  std::uint64_t bits_ = 0;
};

/// A team has 2 to some power of threads.
struct TeamSizes {
  int group_threads;
  Specialized<int> items;  ///< The most that a thread holds.

  /// The most for a team of one, whose loads are never next to a neighbour's.
  int most_alone() const { return std::min<int>(items, 5); }

  int power_for(int size) const {
    if (size <= most_alone()) return 0;
    return std::bit_width(static_cast<std::uint32_t>(size - 1) / items | 1);
  }
  int least_for(int power) const {
    return power == 0 ? 1 : 1 + (power == 1 ? most_alone() : items << (power - 1));
  }
};

/// One group's teams. They take `count` tasks from number `first` on, which may be too few for all.
struct Crew {
  int power;
  std::int64_t first;
  int count;

  /// Of the group that has this `number`, among those that share the tasks from `start` to `end`.
  static Crew of(int power, std::int64_t number, std::int64_t start, std::int64_t end) {
    const int teams = group::size().x >> power;
    const std::int64_t first = start + number * teams;
    return {power, first, static_cast<int>(std::min<std::int64_t>(end - first, teams))};
  }
};

// Each of the two classes below gives a group its `crew()`, and a team its `task(number)` and
// the `items_for` that.

class RowTeams {
 public:
  RowTeams(Job& /*job*/, const Rows& rows, std::int64_t /*size*/, const RowPieces& pieces,
           const TeamSizes& sizes)
      : pieces_(pieces), tile_(sizes.group_threads * sizes.items) {
    // A plain sort would gain nothing by a variant of its kernel for each size.
    const auto longest =
        static_cast<int>(rows.count() == 1 ? tile_ : std::min(rows.columns, tile_));
    power_ = sizes.power_for(longest);
    items_ = ItemCount::needed(sizes.items, longest, power_).used;
    groups_ = count_of_parts(pieces.slots(), sizes.group_threads >> power_);
  }

  std::int64_t groups() const { return groups_; }
  Crew crew() const { return Crew::of(power_, grid::index().x, 0, pieces_.slots()); }
  SortTask task(std::int64_t number) const {
    const SortPiece piece = pieces_[number];
    return {piece.span(tile_), piece.passes};
  }
  int items_for(SortTask /*task*/, int /*power*/) const { return items_; }

 private:
  RowPieces pieces_;
  std::int64_t tile_;
  Specialized<int> power_, items_;
  std::int64_t groups_;
};

/// A list of tasks for each size of team. Their order in it is left to chance.
struct TaskLists {
  static constexpr int most_powers = 11;

  View<SortTask> tasks;
  View<std::uint32_t> lengths;
  std::array<std::int64_t, most_powers> starts;
};

/// The tasks that a sort may have: each short segment but the tiny ones, and then each piece of a
/// long one.
[[gnu::always_inline]] inline SortTask possible_task(const auto& segments, const LongPieces& pieces,
                                                     int items, std::int64_t number) {
  const int tile = group::size().x * items;
  if (number < segments.count()) {
    const Span segment = span_of(segments, number);
    const bool is_short =
        !is_tiny(segments, number, group::size().x, items) && segment.size <= tile;
    return is_short && segment.size > 1 ? SortTask(segment, 0) : SortTask();
  }
  if (number - segments.count() >= pieces.slots()) return {};
  const SortPiece piece = pieces[number - segments.count()];
  return piece.passes > 0 ? SortTask(piece.span(tile), piece.passes) : SortTask();
}

inline constexpr int tasks_listed_by_thread = 4;

/// A group takes its room in each list at once.
template <class Segments>
KILN_DETAIL_COOPERATES void list_tasks(const Segments& segments, const LongPieces& pieces,
                                       const TeamSizes& sizes, const TaskLists& lists) {
  constexpr int turns = tasks_listed_by_thread;
  const int thread = group::index().x;
  const auto taken = shared_array<std::uint32_t, TaskLists::most_powers>();
  const bool has_list = thread < lists.lengths.size();
  if (has_list) taken[thread] = 0;
  SortTask tasks[turns];
  for (int turn = 0; turn < turns; ++turn) {
    tasks[turn] =
        possible_task(segments, pieces, sizes.items,
                      (std::int64_t{grid::index().x} * turns + turn) * group::size().x + thread);
  }
  group::barrier();

  std::uint32_t places[turns];
  for (int turn = 0; turn < turns; ++turn) {
    const int size = tasks[turn].size();
    places[turn] = size > 0 ? atomic::add(taken[sizes.power_for(size)], 1) : 0;
  }
  group::barrier();
  if (has_list && taken[thread] > 0) {
    taken[thread] = atomic::add(lists.lengths[thread], taken[thread]);
  }
  group::barrier();

  for (int turn = 0; turn < turns; ++turn) {
    if (tasks[turn].size() == 0) continue;
    const int power = sizes.power_for(tasks[turn].size());
    lists.tasks[lists.starts[power] + (taken[power] + places[turn])] = tasks[turn];
  }
}

class ListedTeams {
 public:
  template <class Segments>
  ListedTeams(Job& job, const Segments& segments, std::int64_t size, const LongPieces& pieces,
              const TeamSizes& sizes)
      : most_items_(sizes.items) {
    const int threads = sizes.group_threads;
    const int powers = std::bit_width(static_cast<std::uint32_t>(threads));
    const std::int64_t most_tasks = std::min(segments.count() + pieces.slots() / 2, size);
    job.expect(most_tasks <= INT32_MAX, "a GPU sorts up to {1} segments, not {0}", most_tasks,
               INT32_MAX);
    std::int64_t room = 0;
    for (int power = 0; power < powers; ++power) {
      starts_[power] = room;
      room += std::min(most_tasks, size / sizes.least_for(power));
    }
    const TaskLists lists{job.scratch<SortTask>(room), zeroed_scratch<std::uint32_t>(job, powers),
                          starts_};
    const std::int64_t listers =
        count_of_parts(segments.count() + pieces.slots(), threads * tasks_listed_by_thread);
    job.launch<list_tasks<Segments>>(Groups{listers, threads}, segments, pieces, sizes, lists);
    tasks_ = lists.tasks;
    lengths_ = lists.lengths;
    // A team has at most two threads, or is over half full. A list's last group may be short.
    groups_ = (2 * most_tasks + 2 * size / sizes.items) / threads + powers;
  }

  /// At least as many as there is work for.
  std::int64_t groups() const { return groups_; }

  Crew crew() const {
    // The lists' groups follow each other. This finds the last list that starts by this group.
    int power = 0;
    std::uint32_t number = grid::index().x;
    std::uint32_t start = 0;
    KILN_DETAIL_UNROLLED
    for (int next = 1; next < TaskLists::most_powers; ++next) {
      const std::uint32_t teams = group::size().x >> (next - 1);
      if (teams < 2) continue;
      start += (lengths_[next - 1] + teams - 1) / teams;
      if (start > static_cast<std::uint32_t>(grid::index().x)) continue;
      power = next;
      number = grid::index().x - start;
    }
    return Crew::of(power, number, starts_[power], starts_[power] + lengths_[power]);
  }
  SortTask task(std::int64_t number) const { return tasks_[number]; }
  int items_for(SortTask task, int power) const {
    return ItemCount::needed(most_items_, task.size(), power).used;
  }

 private:
  Specialized<int> most_items_;
  View<const SortTask> tasks_;
  View<const std::uint32_t> lengths_;
  std::array<std::int64_t, TaskLists::most_powers> starts_{};
  std::int64_t groups_;
};

template <class Segments>
using TeamsOf = std::conditional_t<std::same_as<Segments, Rows>, RowTeams, ListedTeams>;

}  // namespace kiln::detail::tiles
