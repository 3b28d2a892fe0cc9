// The end of a step: adding up the parts of each gradient, and Adam, in one launch.
#include "common.cuh"

// Unlike fminf and fmaxf, this lets a NaN through.
INLINE float clamp(float value, float low, float high) { return value < low ? low : value > high ? high : value; }

// Returns the sum of element i's parts to the first of the threads that share it.
INLINE float sumParts(const Segment& s, int64_t i, int slice, int width) {
  constexpr int IN_FLIGHT = 8;
  __shared__ float ofThread[BLOCK];
  float sum = 0;
  int terms = s.partCount * s.width;
  for (int first = slice; first < terms && i < s.length; first += IN_FLIGHT * s.slices) {
    float values[IN_FLIGHT];
    UNROLL for (int n = 0; n < IN_FLIGHT; n++) {
      int term = first + n * s.slices, part = s.width > 1 ? term / s.width : term;
      values[n] = term < terms ? s.parts[part * s.partPitch + i * s.width + (term - part * s.width)] : 0;
    }
    UNROLL for (float value : values) sum += value;
  }
  ofThread[threadIdx.x] = sum;
  __syncthreads();
  if (slice == 0)
    for (int other = 1; other < s.slices; other++) sum += ofThread[threadIdx.x + other * width];
  return sum;
}

// Each row of the grid takes one segment.
KERNEL(BLOCK) update(UpdateArgs a, const Step* currentStep) {
  const Segment s = a.segments[blockIdx.y];
  int width = BLOCK / s.slices, slice = threadIdx.x / width;
  if (int64_t(blockIdx.x) * width >= s.length) return;
  int64_t i = int64_t(blockIdx.x) * width + threadIdx.x % width, p = s.parameter + i;
  bool owner = slice == 0 && i < s.length, moves = owner && s.parameter >= 0;

  // These loads are under way while the parts are summed.
  Step step;
  float value, anchor, first, second, average;
  if (moves) {
    step = *currentStep, value = a.params[p], anchor = a.anchor ? a.anchor[p] : 0;
    first = a.first[p], second = a.second[p], average = a.average ? a.average[p] : 0;
  }

  float gradient;
  if (s.partCount > 0) {
    gradient = sumParts(s, i, slice, width);
    if (owner) s.gradient[i] = gradient;
  } else if (owner) {
    gradient = s.gradient[i];
  }
  if (!moves) return;

  gradient += s.penalty * (value - anchor);
  a.first[p] = first = a.beta1 * first + a.firstGain * gradient;
  a.second[p] = second = a.beta2 * second + a.secondGain * gradient * gradient;
  float rate = clamp(step.rate / (sqrtf(second * step.secondCorrection) + a.epsilon), step.minRate, step.maxRate);
  a.params[p] = value = clamp(value - rate * first * step.firstCorrection, s.low, s.high);
  if (a.average) a.average[p] = average + a.averaging * (value - average);
}
