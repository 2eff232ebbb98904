#include <omp.h>

/// Shares a loop among the threads of whichever team calls it.
void number_threads(int* numbers, int count) {
#pragma omp for schedule(static, 1)
  for (int index = 0; index < count; ++index) numbers[index] = omp_get_thread_num() + 1;
}
