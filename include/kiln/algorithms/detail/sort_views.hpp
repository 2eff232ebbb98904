// From the views that a sort is given to its primitive. Each `data` is a KeysAndValues.
#pragma once

#include <concepts>

#include "kiln/algorithms/detail/ordering.hpp"
#include "kiln/algorithms/detail/ordering_forms.hpp"

namespace kiln::detail {

/// Calls `sort` with the data as Pairs, and with the comparison of their keys.
void sort_flat(Job& job, const auto& data, const auto& before, auto sort) {
  const auto ordering = sort_ordering_of<ElementOf<decltype(data.keys)>>(job, before);
  data.template write<typename decltype(ordering)::Key>(
      job, Access::update, [&](const auto& pairs) { sort(pairs, ordering.before); });
}

void sort_view(Job& job, const auto& data, const auto& before) {
  if (data.keys.size() < 2) return;
  sort_flat(job, data, before, [&](const auto& pairs, const auto& comparison) {
    forms::sort(job, pairs, comparison);
  });
}

void sort_all(const Workspace& on, const char* name, const auto& data, const auto& before) {
  Job::run(on, name, [&](Job& job) {
    data.expect_alike(job);
    data.expect_apart(job);
    sort_view(job, data, before);
  });
}

void sort_each_row(const Workspace& on, const char* name, const auto& data, const auto& before) {
  static_assert(std::same_as<decltype(data.keys.extent()), Index2D>,
                "the keys must be a matrix: a Buffer2D or a View2D");
  Job::run(on, name, [&](Job& job) {
    data.expect_alike(job);
    data.expect_apart(job);
    const Rows rows(data.keys.extent());
    if (rows.columns < 2 || rows.count() == 0) return;
    sort_flat(job, data, before, [&](const auto& pairs, const auto& comparison) {
      forms::sort_segments(job, pairs, rows, comparison);
    });
  });
}

void sort_each_segment(const Workspace& on, const char* name, const auto& data, const auto& offsets,
                       const auto& before) {
  Job::run(on, name, [&](Job& job) {
    data.expect_alike(job);
    data.expect_apart(job);
    job.expect_usable(offsets);
    const CheckedSegments segments(job, segments_at(job, offsets, data.keys, data.values),
                                   data.keys.size());
    if (data.keys.size() < 2 || segments.count() == 0) return;
    sort_flat(job, data, before, [&](const auto& pairs, const auto& comparison) {
      forms::sort_segments(job, pairs, segments, comparison);
    });
  });
}

}  // namespace kiln::detail
