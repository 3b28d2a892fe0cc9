// The Sugeno training step in one pass on tensor cores, for few inputs and outputs.
//
// A warp owns some bands of 16 rules. It keeps their expanded premises, their slopes and the moments
// for their gradients in registers, while the rows stream past in tiles.
#include "sugeno_direct.cuh"
#include "sugeno_expansion.cuh"
#include "tensor.cuh"

constexpr int MAX_WARPS = BLOCK / WARP;
constexpr int OCTETS = EXPANDED_TILE / 8;  // a fragment spans 8 rows
constexpr int HELD = 2 * OCTETS;           // rows of the tile that a lane has values for

// Combines the values of the eight lanes with the same t. Lane g gets the result for index g.
template <class Op> INLINE float reduceScatter(float (&values)[HELD], Op op) {
  UNROLL for (int half = HELD / 2; half > 0; half /= 2)
    UNROLL for (int i = 0; i < HELD / 2; i++) {
      if (i >= half) break;
      bool upper = threadIdx.x & 4 * half;
      float given = upper ? values[i] : values[i + half], kept = upper ? values[i + half] : values[i];
      values[i] = op(kept, __shfl_xor_sync(ALL_LANES, given, 4 * half));
    }
  return values[0];
}

// STEPS is the number of inputs over 8, rounded up.
template <int STEPS, int BANDS, int OUTPUTS> struct Expanded : Seat {
  static constexpr int TABLES = 2 + OUTPUTS;  // for x², for x, and each output's slopes
  static constexpr int VALUES = 1 + OUTPUTS;  // the firing and the outputs
  static constexpr int PITCH = 8 * STEPS + 4;  // of the inputs; free of bank conflicts both ways

  const SugenoArgs& a;
  float coefficients[BANDS][TABLES][STEPS][4];  // split afresh for each tile, which halves their registers
  float moments[BANDS][TABLES][STEPS][4], totals[BANDS][VALUES][2];
  float values[BANDS][VALUES][OCTETS][4];
  float y[OUTPUTS], byOutputs[OUTPUTS];  // of this lane's own row; byOutputs turns firings into G·f

  INLINE explicit Expanded(const SugenoArgs& a) : a(a) {}

  INLINE int rule(int band, int half) const { return (warp * BANDS + band) * 16 + half * 8 + g; }
  INLINE int ownRow() const { return g / 2 * 8 + 2 * t + g % 2; }
  INLINE float ofHeldRow(float own, int held) const { return __shfl_sync(ALL_LANES, own, held * 4 + t); }
  INLINE int conclusionAt(int j, int k, int r) const { return (j * OUTPUTS + k) * a.rules + r; }
  INLINE static float sumOverT(float value) { return Lanes(4).reduce(value, Sum()); }

  // γ, then the intercepts.
  INLINE static float& constant(int value, int rule) {
    __shared__ float constants[VALUES][MAX_WARPS * BANDS * 16];
    return constants[value][rule];
  }

  // Expands this warp's rules, and returns whether this lane's are within the limits.
  INLINE bool loadRules() {
    bool safe = true;
    UNROLL for (int band = 0; band < BANDS; band++)
      UNROLL for (int half = 0; half < 2; half++) {
        int r = rule(band, half);
        float gamma = 0;
        UNROLL for (int s = 0; s < STEPS; s++)
          UNROLL for (int side = 0; side < 2; side++) {
            int d = 8 * s + 4 * side + t, i = 2 * side + half;
            Premise premise(a, d, r);
            safe &= premise.isSafe(), gamma += premise.gamma(a);
            coefficients[band][0][s][i] = premise.alpha(a), coefficients[band][1][s][i] = premise.beta(a);
            UNROLL for (int k = 0; k < OUTPUTS; k++)
              coefficients[band][2 + k][s][i] = premise.real && a.order ? __ldg(a.conclusions + conclusionAt(d, k, r)) : 0;
          }
        gamma = sumOverT(gamma);
        safe &= gammaIsSafe(gamma);
        if (t == 0) constant(0, r) = r < a.rules ? gamma : -INFINITY;
        if (t < OUTPUTS) constant(1 + t, r) = r < a.rules ? __ldg(a.conclusions + conclusionAt(a.order * a.inputs, t, r)) : 0;
      }
    return safe;
  }

  INLINE void forward(const float* x) {
    UNROLL for (int band = 0; band < BANDS; band++)
      UNROLL for (int v = 0; v < VALUES; v++)
        UNROLL for (int i = 0; i < 4 * OCTETS; i++) values[band][v][i / 4][i % 4] = constant(v, rule(band, i / 2 % 2));
    UNROLL for (int s = 0; s < STEPS; s++) {
      Split<4> tables[BANDS][TABLES];
      UNROLL for (int band = 0; band < BANDS; band++)
        UNROLL for (int i = 0; i < 4 * TABLES; i++) {
          float& coefficient = coefficients[band][i / 4][s][i % 4];
          asm volatile("" : "+f"(coefficient));  // keeps the split inside the loop over tiles
          tables[band][i / 4].set(i % 4, coefficient);
        }
      UNROLL for (int n = 0; n < OCTETS; n++) {
        const float* at = x + (8 * n + g) * PITCH + 8 * s + t;
        Split<2> linear = split(at[0], at[4]), square = split(at[0] * at[0], at[4] * at[4]);
        UNROLL for (int band = 0; band < BANDS; band++) {
          multiplyAdd(values[band][0][n], tables[band][0], square);
          UNROLL for (int v = 0; v < VALUES; v++) multiplyAdd(values[band][v][n], tables[band][1 + v], linear);
        }
      }
    }
  }

  // Given the key of the lane's own row. A dropped rule stays finite, so that it can be a warp's maximum.
  INLINE void dropRules(uint32_t key) {
    bool keepsAny = false;
#pragma unroll 1
    for (int r = 0; r < a.rules && !keepsAny; r += 32) keepsAny = keptRules(key, r) << max(0, r + 32 - a.rules);
    uint32_t own = keepsAny ? keptRules(key, warp * BANDS * 16) : ~0u;
    UNROLL for (int h = 0; h < HELD; h++) {
      uint32_t kept = __shfl_sync(ALL_LANES, own, h * 4 + t) >> g;
      UNROLL for (int i = 0; i < 2 * BANDS; i++)
        if (!(kept >> 8 * i & 1)) values[i / 2][0][h / 2][i % 2 * 2 + h % 2] = -3e38f;
    }
  }

  // Combines term(band, octet, i) over this warp's rules, for the lane's own row.
  template <class Op, class Term> INLINE float overRules(Op op, Term term) const {
    float held[HELD];
    UNROLL for (int h = 0; h < HELD; h++) {
      held[h] = term(0, h / 2, h % 2);
      UNROLL for (int i = 1; i < 2 * BANDS; i++) held[h] = op(held[h], term(i / 2, h / 2, i % 2 * 2 + h % 2));
    }
    return reduceScatter(held, op);
  }

  // Turns log firings into firings, shifted by the warp's own maximum, and joins the warps' sums
  // into y. Returns the factor that normalises this warp's firings, or NaN after an overflow.
  INLINE float normalise(int turn) {
    __shared__ float exchanges[2][MAX_WARPS][1 + VALUES][WARP];  // two, so that one barrier is enough
    auto& exchange = exchanges[turn];

    float ownTop = overRules(Max(), [&](int band, int n, int i) { return values[band][0][n][i]; });
    UNROLL for (int h = 0; h < HELD; h++) {
      float shift = ofHeldRow(ownTop, h);
      UNROLL for (int i = 0; i < 2 * BANDS; i++) {
        float& value = values[i / 2][0][h / 2][i % 2 * 2 + h % 2];
        value = fastExp2(value - shift);
      }
    }
    exchange[warp][VALUES][lane] = ownTop;
    UNROLL for (int v = 0; v < VALUES; v++)
      exchange[warp][v][lane] =
          overRules(Sum(), [&](int band, int n, int i) { return values[band][0][n][i] * (v ? values[band][v][n][i] : 1); });
    __syncthreads();

    int warps = blockDim.x / WARP;
    float tops[MAX_WARPS], top = -INFINITY, sums[VALUES] = {};
    UNROLL for (int w = 0; w < MAX_WARPS; w++) top = fmaxf(top, tops[w] = w < warps ? exchange[w][VALUES][lane] : -INFINITY);
    UNROLL for (int w = 0; w < MAX_WARPS; w++)
      UNROLL for (int v = 0; v < VALUES; v++) sums[v] += fastExp2(tops[w] - top) * (w < warps ? exchange[w][v][lane] : 0);
    float normaliser = __fdividef(1, sums[0]);
    UNROLL for (int k = 0; k < OUTPUTS; k++) y[k] = sums[1 + k] * normaliser;
    return fastExp2(ownTop - top) * normaliser;
  }

  // A fragment of C becomes one of A by taking rows 2t and 2t + 1 as depths t and t + 4.
  INLINE void backward(const float* x) {
    UNROLL for (int n = 0; n < OCTETS; n++) {
      float rowY[OUTPUTS][2], rowFactor[OUTPUTS][2];
      UNROLL for (int k = 0; k < OUTPUTS; k++)
        UNROLL for (int i = 0; i < 2; i++) rowY[k][i] = ofHeldRow(y[k], 2 * n + i), rowFactor[k][i] = ofHeldRow(byOutputs[k], 2 * n + i);
      Split<2> linear[STEPS], square[STEPS];
      UNROLL for (int s = 0; s < STEPS; s++) {
        const float* at = x + (8 * n + 2 * t) * PITCH + 8 * s + g;
        linear[s] = split(at[0], at[PITCH]), square[s] = split(at[0] * at[0], at[PITCH] * at[PITCH]);
      }
      UNROLL for (int band = 0; band < BANDS; band++) {
        float by[VALUES][4];  // e, then G·f for each output
        UNROLL for (int i = 0; i < 4; i++)
          UNROLL for (int k = 0; k < OUTPUTS; k++) {
            by[1 + k][i] = values[band][0][n][i] * rowFactor[k][i % 2];
            float term = by[1 + k][i] * (values[band][1 + k][n][i] - rowY[k][i % 2]);
            by[0][i] = k ? by[0][i] + term : term;
          }
        UNROLL for (int v = 0; v < VALUES; v++) {
          totals[band][v][0] += by[v][0] + by[v][1], totals[band][v][1] += by[v][2] + by[v][3];
          Split<4> weights = split(by[v][0], by[v][2], by[v][1], by[v][3]);
          UNROLL for (int s = 0; s < STEPS; s++) {
            if (v == 0) multiplyAdd(moments[band][0][s], weights, square[s]);
            multiplyAdd(moments[band][1 + v][s], weights, linear[s]);
          }
        }
      }
    }
  }

  // Turns the moments about zero into gradients. All of a rule's loads come before its stores.
  INLINE void depositGradients(const Part& part) {
    UNROLL for (int band = 0; band < BANDS; band++)
      UNROLL for (int half = 0; half < 2; half++) {
        int r = rule(band, half);
        float total[VALUES], sums[TABLES][2 * STEPS];
        UNROLL for (int v = 0; v < VALUES; v++) total[v] = sumOverT(totals[band][v][half]);
        UNROLL for (int j = 0; j < 2 * STEPS; j++) {
          int d = j / 2 * 8 + 2 * t + j % 2;
          Premise premise(a, d, r);
          UNROLL for (int table = 0; table < TABLES; table++) sums[table][j] = moments[band][table][j / 2][2 * half + j % 2];
          premise.toGradients(a, total[0], sums[1][j], sums[0][j]);
          sums[0][j] += part.start(part.byLogWidths, premise.at, premise.real);
          sums[1][j] += part.start(part.byCentres, premise.at, premise.real);
          UNROLL for (int k = 0; k < OUTPUTS; k++)
            sums[2 + k][j] += part.start(part.byConclusions, conclusionAt(d, k, r), premise.real && a.order);
        }
        UNROLL for (int k = 0; k < OUTPUTS; k++)
          if (t == 0 && r < a.rules && part.byConclusions)
            deposit(part.byConclusions + conclusionAt(a.order * a.inputs, k, r), total[1 + k], part.accumulate);
        UNROLL for (int j = 0; j < 2 * STEPS; j++) {
          int d = j / 2 * 8 + 2 * t + j % 2;
          bool real = r < a.rules && d < a.inputs;
          part.storePremise(d * a.rules + r, real, sums[1][j], sums[0][j]);
          UNROLL for (int k = 0; k < OUTPUTS; k++)
            if (real && a.order && part.byConclusions) part.byConclusions[conclusionAt(d, k, r)] = sums[2 + k][j];
        }
      }
  }

  // Takes the block's rows, a run of tiles at a time. Returns false if the direct form must.
  INLINE bool run(const Step* step) {
    if (!__syncthreads_and(loadRules())) return false;
    float upstream = upstreamOf(a.objective), loss = 0;
    for (int done = 0; done < blockRows(a); done += a.runRows) {
      Tile<int> run = blockTile(a, done, a.runRows, EXPANDED_TILE);
#pragma unroll 1
      for (int row = threadIdx.x; row < run.rows; row += blockDim.x) loadRow<8 * STEPS>(OneThread(), a, step, run, row);
      __syncthreads();

      memset(moments, 0, sizeof moments), memset(totals, 0, sizeof totals);
      bool finite = true;
#pragma unroll 1
      for (int row = 0; row < run.rows; row += EXPANDED_TILE) {
        forward(run.x(row));
        if (a.dropRule) dropRules(dropKey(step, rowAt(a.shuffle, step, run.first + min(row + ownRow(), run.live - 1))));
        float normaliser = normalise(row / EXPANDED_TILE % 2), weight = run.weight(row + ownRow());
        finite &= !isnan(normaliser);
        const float* targets = run.targets(row + ownRow());
        loss += weight * rowLoss(OneThread(), a.objective.kind, OUTPUTS, y, targets, weight * upstream * normaliser, byOutputs);
        backward(run.x(row));
      }
      depositGradients(Part(a, blockIdx.x, done > 0));
      if (!__syncthreads_and(finite)) return false;
    }
    depositBlockSum(a.loss, warp == 0 ? loss : 0, false);
    return true;
  }
};

// Not inlined, so that the kernels below share one copy.
__device__ __noinline__ void fallBack(SugenoArgs a, const Step* step) { fusedDirect(a, step); }

// The names end in the most inputs, and the outputs.
#define EXPANDED(INPUTS, BANDS, OUTPUTS)                                                \
  KERNEL(BLOCK, 1) sugenoExpanded##INPUTS##x##OUTPUTS(SugenoArgs a, const Step* step) { \
    if (!Expanded<INPUTS / 8, BANDS, OUTPUTS>(a).run(step)) fallBack(a, step);          \
  }

EXPANDED(8, 2, 1)
EXPANDED(16, 2, 1)
EXPANDED(24, 1, 1)
EXPANDED(32, 1, 1)
EXPANDED(8, 1, 2)
EXPANDED(16, 1, 2)
