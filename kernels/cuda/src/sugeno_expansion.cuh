// The expanded form of the premises, and its limits. A rule's log2 firing is α·x² + β·x + γ, and
// its gradients follow from the moments of x, so both are matrix products.
#pragma once
#include "common.cuh"

// The expanded form's rounding errors exceed the direct form's by terms of the size of γ and of
// (c/σ)², and its moments cancel when the rows lie about a centre far from zero. Within these
// limits that costs a few bits; beyond them a block takes the direct form.
constexpr float MAX_GAMMA = 32, MAX_CENTRE_IN_WIDTHS = 16, MAX_CENTRE = 64;

INLINE bool gammaIsSafe(float gamma) { return fabsf(gamma) <= MAX_GAMMA; }

// One input of one rule. Beyond the tables it is all zeros.
struct Premise {
  float centre, tightness;  // c and 1/σ²
  int at;
  bool real;

  INLINE Premise(const SugenoArgs& a, int d, int rule) : at(d * a.rules + rule), real(d < a.inputs && rule < a.rules) {
    centre = real ? __ldg(a.centres + at) : 0;
    tightness = precision(real ? __ldg(a.logWidths + at) : INFINITY);
  }

  INLINE bool isSafe() const {
    return (centre * centre * tightness <= MAX_CENTRE_IN_WIDTHS * MAX_CENTRE_IN_WIDTHS) & (fabsf(centre) <= MAX_CENTRE);
  }

  INLINE float alpha(const SugenoArgs& a) const { return -0.5f * LOG2E * a.sharpness * tightness; }
  INLINE float beta(const SugenoArgs& a) const { return -2 * alpha(a) * centre; }
  INLINE float gamma(const SugenoArgs& a) const { return alpha(a) * centre * centre; }

  // Turns Σe·x and Σe·x² into the gradients by c and by ln σ, given Σe.
  INLINE void toGradients(const SugenoArgs& a, float total, float& first, float& second) const {
    float aboutCentre = first - centre * total;
    second = a.sharpness * tightness * (second - centre * (first + aboutCentre));
    first = a.sharpness * tightness * aboutCentre;
  }
};
