// A tile of rows on its way through a Sugeno layer, and how it is filled.
#pragma once
#include "loss.cuh"
#include "step.cuh"

// A tile lies in shared memory, with Index int, or in global memory, with Index int64_t. Its rows
// are padded to whole groups with rows of weight 0, and its inputs with zeros. Each row has:
//
//   inputs   x, and for the staged products x²
//   work     two tables. The first holds each rule's log2 firing, then its firing before
//            normalising, then e = ∂loss/∂(ln firing). The second holds each output of each rule
//            (order 1 only), then each rule's normalised firing f.
//   notes    the targets, later G = ∂loss/∂y; the weight; 1/Σ firing; y
template <class Index> struct Tile {
  static constexpr bool STAGED = sizeof(Index) > sizeof(int);

  float *inputs, *notes, *work;
  Index inputPitch, notePitch, workPitch;
  int secondTable, outputs;
  int64_t first;  // the place of row 0 in the batch
  int live, rows;

  INLINE Tile(const SugenoArgs& a, float* memory, int capacity, int64_t first, int live, int group = ROW_GROUP)
      : inputPitch(a.inputPitch), notePitch(a.notePitch), workPitch(a.workPitch), secondTable(a.secondTable), outputs(a.outputs),
        first(first), live(live), rows(roundUp(live, group)) {
    inputs = memory, notes = inputs + capacity * inputPitch, work = notes + capacity * notePitch;
  }

  // At most `count` rows, from row `from` on.
  INLINE Tile slice(int from, int count) const {
    Tile t = *this;
    t.inputs += from * inputPitch, t.notes += from * notePitch, t.work += from * workPitch;
    t.first += from, t.live = min(count, live - from), t.rows = min(count, rows - from);
    return t;
  }

  INLINE float* x(int row) const { return inputs + row * inputPitch; }
  INLINE float* premises(int row) const { return work + row * workPitch; }
  INLINE float* conclusions(int row) const { return premises(row) + secondTable; }
  INLINE float* firings(int row) const { return conclusions(row); }
  INLINE float* targets(int row) const { return notes + row * notePitch; }
  INLINE float* byOutputs(int row) const { return targets(row); }
  INLINE float& weight(int row) const { return targets(row)[outputs]; }
  INLINE float& normaliser(int row) const { return targets(row)[outputs + 1]; }
  INLINE float* y(int row) const { return targets(row) + outputs + 2; }
};

// The chunk of rows that a staged launch works on.
INLINE Tile<int64_t> stagedTile(const SugenoArgs& a) { return {a, a.workspace, a.tileRows, a.first, int(a.rows)}; }

// Written out because nvcc 12.2 splits a float4 and joins it again, not the same way on every run.
INLINE void loadFour(float* v, const float* from) {
  if (__isShared(from)) {
    unsigned address = __cvta_generic_to_shared(from);
    asm volatile("ld.shared.v4.f32 {%0,%1,%2,%3}, [%4];" : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3]) : "r"(address));
  } else {
    size_t address = __cvta_generic_to_global(from);
    asm volatile("ld.global.v4.f32 {%0,%1,%2,%3}, [%4];" : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3]) : "l"(address));
  }
}

// Fetches a row of the batch. Each thread starts IN_FLIGHT loads of inputs before it waits for any.
template <int IN_FLIGHT, class Team, class Index>
INLINE void loadRow(const Team& team, const SugenoArgs& a, const Step* step, const Tile<Index>& tile, int row) {
  bool live = row < tile.live, scored = live && a.objective.targets;
  int64_t source = live ? rowAt(a.shuffle, step, tile.first + row) : 0;
  const float *x = a.x + source * a.inputs, *targets = a.objective.targets + source * a.outputs;
  float weight = scored ? weightOf(a.objective, source) : 0;
  float target = scored && team.rank < a.outputs ? __ldg(targets + team.rank) : 0;

  int known = live ? a.inputs : 0, padded = roundUp(a.inputs, SLOPE_GROUP);
#pragma unroll 1
  for (int first = team.rank; first < padded; first += IN_FLIGHT * team.size) {
    float values[IN_FLIGHT];
    UNROLL for (int i = 0; i < IN_FLIGHT; i++) values[i] = first + i * team.size < known ? __ldg(x + first + i * team.size) : 0;
    UNROLL for (int i = 0; i < IN_FLIGHT; i++)
      if (first + i * team.size < padded) {
        tile.x(row)[first + i * team.size] = values[i];
        if (Tile<Index>::STAGED && a.squares) tile.x(row)[a.squares + first + i * team.size] = values[i] * values[i];
      }
  }

  if (team.rank == 0) tile.weight(row) = weight;
  if (team.rank < a.outputs) tile.targets(row)[team.rank] = target;
#pragma unroll 1
  for (int k = team.rank + team.size; k < a.outputs; k += team.size) tile.targets(row)[k] = scored ? __ldg(targets + k) : 0;
}
