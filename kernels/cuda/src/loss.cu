// The loss on its own, a thread to a row.
#include "loss.cuh"

KERNEL(BLOCK) loss(LossArgs a) {
  float upstream = upstreamOf(a.objective), sum = 0;
  for (int64_t row = threadIndex(); row < a.rows; row += threadCount()) {
    int64_t at = row * a.outputs;
    float weight = weightOf(a.objective, row);
    float* gradient = a.gradient ? a.gradient + at : nullptr;
    sum += weight * rowLoss(OneThread(), a.objective.kind, a.outputs, a.y + at, a.objective.targets + at, weight * upstream, gradient);
  }
  depositBlockSum(a.value, sum, false);
}
