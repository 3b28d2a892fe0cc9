// The arithmetic of one sigmoid unit.
#pragma once
#include "../dense_arguments.h"
#include "loss.cuh"
#include "step.cuh"

INLINE float sigmoid(float z) {
  float y = 1 + fastExp2(-LOG2E * z);
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(y));
  return y;
}

INLINE float slopeAt(float y) { return fmaf(-y, y, y); }

// ln(1 + x) for x from 0 to 1, to a few parts in a million and without a branch.
INLINE float logOnePlus(float x) {
  float log2 = 1 + x, series = x * (1 + x * (-1 / 2.f + x * (1 / 3.f - x * (1 / 4.f))));
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(log2));
  return x < 1 / 16.f ? series : log2 * (1 / LOG2E);
}

// Returns the loss of one output, and replaces its target by the gradient by z.
template <int KIND> INLINE float unitLoss(float z, float& target) {
  float y = sigmoid(z), t = target, miss = y - t;
  target = KIND == CROSS_ENTROPY ? miss : (KIND == LINEAR ? t : miss) * slopeAt(y);
  if (KIND == CROSS_ENTROPY) return fmaxf(z, 0) - z * t + logOnePlus(fastExp2(-LOG2E * fabsf(z)));
  return KIND == LINEAR ? t * y : 0.5f * miss * miss;
}

// Calls use(loss) with the unitLoss of a kind, so that a loop inside it has no branch.
template <class Use> INLINE void withLoss(int kind, Use use) {
  if (kind == SQUARED_ERROR) use([](float z, float& t) { return unitLoss<SQUARED_ERROR>(z, t); });
  else if (kind == CROSS_ENTROPY) use([](float z, float& t) { return unitLoss<CROSS_ENTROPY>(z, t); });
  else use([](float z, float& t) { return unitLoss<LINEAR>(z, t); });
}

// CELL neighbouring values, which move in one instruction.
struct __align__(16) Quad {
  float values[CELL];
  INLINE float& operator[](int i) { return values[i]; }
};

INLINE Quad quadAt(const float* from) {
  float4 v = *reinterpret_cast<const float4*>(from);
  return {{v.x, v.y, v.z, v.w}};
}

INLINE void setQuad(float* to, Quad q) { *reinterpret_cast<float4*>(to) = {q[0], q[1], q[2], q[3]}; }

INLINE void addOuterProduct(Quad (&sums)[CELL], Quad down, Quad across) {
  UNROLL for (int i = 0; i < CELL; i++)
    UNROLL for (int j = 0; j < CELL; j++) sums[i][j] += down[i] * across[j];
}

// Where a part keeps the gradient by a weight, or null. The biases follow the last input.
INLINE float* gradientAt(const DenseLayer& l, int64_t part, int input, int output) {
  if (output >= l.outputs || input > l.inputs) return nullptr;
  if (input == l.inputs) return l.byBiases ? l.byBiases + part * l.outputs + output : nullptr;
  return l.byWeights ? l.byWeights + (part * l.inputs + input) * l.outputs + output : nullptr;
}
