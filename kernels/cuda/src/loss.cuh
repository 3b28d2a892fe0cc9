// The loss of one row.
#pragma once
#include "common.cuh"

INLINE float upstreamOf(const Objective& objective) { return objective.upstream ? __ldg(objective.upstream) : 1; }

// The factor on a row's loss.
INLINE float weightOf(const Objective& objective, int64_t row) {
  return objective.scale * (objective.weights ? __ldg(objective.weights + row) : 1);
}

// Returns this thread's share of the row's loss, and writes `factor` times its gradient by y.
// The gradient may replace the targets, or be null.
template <class Team>
INLINE float rowLoss(const Team& team, int kind, int outputs, const float* y, const float* targets, float factor, float* gradient) {
  float top = -INFINITY, total = 0, loss = 0;
  if (kind == CROSS_ENTROPY) {
#pragma unroll Team::UNROLLED
    for (int k = team.rank; k < outputs; k += team.size) top = fmaxf(top, y[k]);
    top = team.reduce(top, Max());
#pragma unroll Team::UNROLLED
    for (int k = team.rank; k < outputs; k += team.size) total += expf(y[k] - top);
    total = logf(team.reduce(total, Sum()));
  }
#pragma unroll Team::UNROLLED
  for (int k = team.rank; k < outputs; k += team.size) {
    float target = targets[k], slope;
    if (kind == SQUARED_ERROR) {
      slope = y[k] - target;
      loss += 0.5f * slope * slope;
    } else if (kind == CROSS_ENTROPY) {
      float logProbability = y[k] - top - total;
      slope = expf(logProbability) - target;
      loss -= target * logProbability;
    } else {
      slope = target;
      loss += target * y[k];
    }
    if (gradient) gradient[k] = factor * slope;
  }
  return loss;
}
