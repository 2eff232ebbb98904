#include <kiln/export.hpp>

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

KILN_EXPORT(saxpy);
