// The loss on its own. A row is shared by some lanes or, if it is long, by a block.
#include "loss.cuh"

// Teams beyond the last row repeat it with no effect, to keep in step with their warp.
template <class Team> INLINE void sumLoss(const LossArgs& a, const Team& team) {
  float upstream = upstreamOf(a.objective), sum = 0;
  int teams = BLOCK / team.size;
  for (int64_t first = int64_t(blockIdx.x) * teams; first < a.rows; first += int64_t(gridDim.x) * teams) {
    int64_t wanted = first + threadIdx.x / team.size, row = min(wanted, a.rows - 1), at = row * a.outputs;
    float weight = weightOf(a.objective, row);
    float* gradient = a.gradient && row == wanted ? a.gradient + at : nullptr;
    float loss = rowLoss(team, a.objective.kind, a.outputs, a.y + at, a.objective.targets + at, weight * upstream, gradient);
    if (row == wanted) sum += weight * loss;
  }
  depositBlockSum(a.value, sum, false);
}

KERNEL(BLOCK) loss(LossArgs a) { sumLoss(a, Lanes(a.lanes)); }
KERNEL(BLOCK) lossLong(LossArgs a) { sumLoss(a, WholeBlock()); }
