// The middle stage of a Sugeno layer: the softmax, the outputs and the loss of one row.
#pragma once
#include "sugeno_tile.cuh"

constexpr int TOGETHER = 4;  // outputs, or rules, that a thread loads side by side

template <class Team> INLINE void dropRules(const Team& team, int rules, uint32_t key, float* logFirings) {
  float keepsAny = 0;
#pragma unroll 1
  for (int r = team.rank; r < rules && !keepsAny; r += team.size) keepsAny = keepsRule(key, r);
  keepsAny = team.reduce(keepsAny, Max());
#pragma unroll 1
  for (int r = team.rank; r < rules && keepsAny; r += team.size)
    if (!keepsRule(key, r)) logFirings[r] = -INFINITY;
}

// Calls visit(r) for this thread's rules. In global memory, several loads are best in flight at once.
template <bool STAGED, class Team, class Visit> INLINE void forOwnRules(const Team& team, int rules, Visit visit) {
#pragma unroll (STAGED ? TOGETHER : 1)
  for (int r = team.rank; r < rules; r += team.size) visit(r);
}

// Takes a row from its rules' log firings and outputs to y, and with targets on to G, e and f.
// Returns this thread's share of the row's loss.
template <class Team, class Index>
INLINE float weighRow(const Team& team, const SugenoArgs& a, const Step* step, const Tile<Index>& tile, int row, float upstream) {
  constexpr bool STAGED = Tile<Index>::STAGED;
  float *premises = tile.premises(row), *y = tile.y(row), *byOutputs = tile.byOutputs(row);
  const float* conclusions = a.order ? tile.conclusions(row) : a.conclusions;
  if (a.dropRule) dropRules(team, a.rules, dropKey(step, row < tile.live ? rowAt(a.shuffle, step, tile.first + row) : 0), premises);

  float top = -INFINITY, total = 0;
  forOwnRules<STAGED>(team, a.rules, [&](int r) { top = fmaxf(top, premises[r]); });
  top = team.reduce(top, Max());
  forOwnRules<STAGED>(team, a.rules, [&](int r) { total += premises[r] = fastExp2(premises[r] - top); });
  float normaliser = 1 / team.reduce(total, Sum());
  if (team.rank == 0) tile.normaliser(row) = normaliser;

#pragma unroll 1
  for (int k = 0; k < a.outputs; k += TOGETHER) {
    float sums[TOGETHER] = {};
    const float* ofOutput[TOGETHER];
    UNROLL for (int i = 0; i < TOGETHER; i++) ofOutput[i] = conclusions + Index(min(k + i, a.outputs - 1)) * a.rules;
    forOwnRules<STAGED>(team, a.rules, [&](int r) {
      UNROLL for (int i = 0; i < TOGETHER; i++) sums[i] += premises[r] * ofOutput[i][r];
    });
    UNROLL for (int i = 0; i < TOGETHER; i++) {
      if (k + i >= a.outputs) break;
      float output = team.reduce(sums[i], Sum()) * normaliser;
      if (team.rank == 0) y[k + i] = output;
      if (team.rank == 0 && a.y && row < tile.live) a.y[(tile.first + row) * a.outputs + k + i] = output;
    }
  }
  if (!a.objective.targets) return 0;

  team.sync();
  float weight = tile.weight(row);
  float loss = weight * rowLoss(team, a.objective.kind, a.outputs, y, tile.targets(row), weight * upstream, byOutputs);
  team.sync();
#pragma unroll 1
  for (int first = team.rank; first < a.rules; first += TOGETHER * team.size) {
    float advantages[TOGETHER] = {}, firings[TOGETHER];
    UNROLL for (int i = 0; i < TOGETHER; i++) firings[i] = first + i * team.size < a.rules ? premises[first + i * team.size] * normaliser : 0;
    const float* outputs = conclusions + first;
#pragma unroll (STAGED ? 2 : 1)
    for (int k = 0; k < a.outputs; k++, outputs += a.rules)
      UNROLL for (int i = 0; i < TOGETHER; i++)
        advantages[i] += byOutputs[k] * ((first + i * team.size < a.rules ? outputs[i * team.size] : 0) - y[k]);
    UNROLL for (int i = 0; i < TOGETHER; i++) {
      int r = first + i * team.size;
      if (r < a.rules) premises[r] = firings[i] * advantages[i], tile.firings(row)[r] = firings[i];
    }
  }
  return loss;
}
