// Kernels that join, cut and weigh sampled sets, a thread to a value.
#include "../dense_arguments.h"
#include "common.cuh"

KERNEL(BLOCK) choose(ChooseArgs a) {
  int64_t i = threadIndex();
  if (i >= a.length) return;
  const float* from = a.a[i] <= a.b[i] ? a.first : a.second;
  a.dst[i] = from ? from[i] : 0;
}

KERNEL(BLOCK) shiftColumns(ShiftArgs a) {
  int64_t i = threadIndex(), row = i / a.columns, column = i % a.columns + a.shift;
  if (row < a.rows) a.dst[i] = column >= 0 && column < a.srcColumns ? a.src[row * a.srcColumns + column] : 0;
}

// The factor is b's one value.
KERNEL(BLOCK) scale(AddArgs a) {
  int64_t i = threadIndex();
  if (i < a.length) a.dst[i] = a.a[i] * *a.b;
}
