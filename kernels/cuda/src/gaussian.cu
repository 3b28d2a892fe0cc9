// Gaussian membership grades and their gradients.
#include "common.cuh"

// One row in one term.
struct Membership {
  float distance, slope, grade;  // x − c, (x − c)/σ², exp(−(x − c)²/2σ²)

  INLINE Membership(const GaussianArgs& a, int64_t row, int term) {
    distance = a.x[row * a.grid.inputs + a.grid.inputOfTerm[term]] - a.centres[term];
    slope = distance * expf(-2 * a.logWidths[term]);
    grade = expf(-0.5f * distance * slope);
  }
};

KERNEL(BLOCK) gaussian(GaussianArgs a) {
  int64_t i = threadIndex(), row = i / a.grid.terms;
  if (row < a.rows) a.grades[i] = Membership(a, row, i % a.grid.terms).grade;
}

KERNEL(BLOCK) gaussianInputGradient(GaussianArgs a) {
  int64_t i = threadIndex(), row = i / a.grid.inputs;
  if (row >= a.rows) return;
  Axis axis = a.grid.axes[i % a.grid.inputs];
  float sum = 0;
#pragma unroll 1
  for (int term = axis.first; term < axis.first + axis.terms; term++) {
    Membership m(a, row, term);
    sum -= a.byGrades[row * a.grid.terms + term] * m.grade * m.slope;
  }
  a.byX[i] = sum;
}

// A thread sums one term over one part of the rows.
KERNEL(BLOCK) gaussianSetGradient(GaussianArgs a) {
  int64_t i = threadIndex(), part = i / a.grid.terms;
  if (part >= a.parts) return;
  int term = i % a.grid.terms;
  float byCentre = 0, byLogWidth = 0;
  for (int64_t row = part; row < a.rows; row += a.parts) {
    Membership m(a, row, term);
    float pull = a.byGrades[row * a.grid.terms + term] * m.grade * m.slope;
    byCentre += pull, byLogWidth += pull * m.distance;
  }
  if (a.byCentres) a.byCentres[i] = byCentre;
  if (a.byLogWidths) a.byLogWidths[i] = byLogWidth;
}
