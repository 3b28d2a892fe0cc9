// Batch selection and DropRule, bit for bit as in kernels/step.go.
#pragma once
#include "common.cuh"

constexpr uint32_t GOLDEN = 0x9e3779b9;

INLINE uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x85ebca6b;
  x = (x ^ x >> 13) * 0xc2b2ae35;
  return x ^ x >> 16;
}

INLINE uint32_t passKey(uint32_t seed, uint32_t pass) { return scramble(scramble(seed) + pass * GOLDEN); }

INLINE uint32_t shift(uint32_t value, uint32_t key, uint32_t size) {
  value += __umulhi(scramble(key), size);
  return min(value, value - size);
}

// The row of the data at a place in the step's batch.
INLINE int64_t rowAt(const Shuffle& s, const Step* step, int64_t place) {
  if (s.rows == 0) return place;
  uint32_t at = step->offset + uint32_t(place), pass = step->pass;
  if (at >= s.rows) at -= s.rows, pass++;
  uint32_t key = passKey(step->seed, pass), high = at / s.width, low = at % s.width;
  do {
    high = shift(high, low + key, s.height);
    low = shift(low, high + key + GOLDEN, s.width);
    high = shift(high, low - key, s.height);
    at = high * s.width + low;
  } while (at >= s.rows);
  return at;
}

INLINE uint32_t dropKey(const Step* step, int64_t row) { return scramble(passKey(~step->seed, step->number) + uint32_t(row)); }

// A bit for each rule that a row keeps, from one rule to the end of its 32.
INLINE uint32_t keptRules(uint32_t key, uint32_t rule) { return scramble(key + rule / 32 * GOLDEN) >> rule % 32; }

INLINE bool keepsRule(uint32_t key, uint32_t rule) { return keptRules(key, rule) & 1; }
