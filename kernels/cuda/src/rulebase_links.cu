// The links of a full rule matrix.
#include "../rulebase_arguments.h"
#include "common.cuh"

// A thread has the rules that differ in LINK_TERMS terms of the last input, for LINK_LABELS labels
// and one part of the rows. Neighbours share their leading terms, so a warp skips most rows whole.
KERNEL(BLOCK, 2) links(LinkArgs a) {
  extern __shared__ int leadingTerms[];  // inputs × threads
  const int leading = a.grid.inputs - 1, firstLabel = blockIdx.z * LINK_LABELS, part = blockIdx.y;
  const Axis last = a.grid.axes[leading];
  const int groups = ceilDiv(last.terms, LINK_TERMS), firstTerm = threadIndex() % groups * LINK_TERMS;
  const int firstRule = threadIndex() / groups * last.terms + firstTerm;
  if (firstRule >= a.rules) return;
  int* terms = leadingTerms + threadIdx.x;
  for (int d = 0; d < leading; d++) {
    Axis axis = a.grid.axes[d];
    terms[d * blockDim.x] = axis.first + firstRule / axis.period % axis.terms;
  }
  auto meet = [&](float x, float y) { return a.product ? x * y : fminf(x, y); };

  float sums[LINK_TERMS][LINK_LABELS] = {}, peaks[LINK_TERMS] = {};
  for (int64_t row = a.rows * part / a.parts, end = a.rows * (part + 1) / a.parts; row < end; row++) {
    const float* grades = a.grades + row * a.grid.terms;
    float head = 1, targets[LINK_LABELS];
    for (int d = 0; d < leading && head >= a.faintest; d++) head = meet(head, __ldg(grades + terms[d * blockDim.x]));
    if (head < a.faintest) continue;
    UNROLL for (int j = 0; j < LINK_LABELS; j++) targets[j] = __ldg(a.targets + row * a.labels + min(firstLabel + j, a.labels - 1));
    UNROLL for (int t = 0; t < LINK_TERMS; t++) {
      float firing = meet(head, __ldg(grades + last.first + min(firstTerm + t, last.terms - 1)));
      if (firing < a.faintest) firing = 0;
      peaks[t] = fmaxf(peaks[t], firing);
      UNROLL for (int j = 0; j < LINK_LABELS; j++) sums[t][j] = fmaf(firing, targets[j], sums[t][j]);
    }
  }
  UNROLL for (int t = 0; t < LINK_TERMS; t++) {
    if (firstTerm + t >= last.terms) break;
    if (a.peaks && firstLabel == 0) a.peaks[int64_t(part) * a.rules + firstRule + t] = peaks[t];
    UNROLL for (int j = 0; j < LINK_LABELS; j++)
      if (a.links && firstLabel + j < a.labels) a.links[(int64_t(part) * a.labels + firstLabel + j) * a.rules + firstRule + t] = sums[t][j];
  }
}

KERNEL(BLOCK) finishPeaks(LinkArgs a) {
  int64_t rule = threadIndex();
  if (rule >= a.rules) return;
  float peak = 0;
  for (int part = 0; part < a.parts; part++) peak = fmaxf(peak, a.peaks[int64_t(part) * a.rules + rule]);
  a.wholePeaks[rule] = peak;
}
