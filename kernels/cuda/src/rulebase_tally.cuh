// Tallies. A warp takes one row, and its lanes are the lanes of the plan, so no warp diverges.
#pragma once
#include "../rulebase_arguments.h"
#include "common.cuh"

// The rules of one lane of a block.
template <int WORDS> struct Rules {
  uint32_t word[WORDS];

  static INLINE Rules fetch(const uint32_t* mask) {
    Rules rules;
    UNROLL for (int w = 0; w < WORDS; w++) rules.word[w] = __ldg(mask + w * WARP);
    return rules;
  }
  INLINE void add(const Rules& other) {
    UNROLL for (int w = 0; w < WORDS; w++) word[w] |= other.word[w];
  }
  // The number that are not gone. Counting bits and converting share a slow unit, so three words
  // are added as two, and the conversion is by the bits of 2²³.
  INLINE float countBut(const Rules& gone) const {
    uint32_t left[WORDS];
    UNROLL for (int w = 0; w < WORDS; w++) left[w] = word[w] & ~gone.word[w];
    int count = 0x4b000000;
    if constexpr (WORDS >= 3) {
      count += __popc(left[0] ^ left[1] ^ left[2]) + 2 * __popc((left[0] & left[1]) | (left[2] & (left[0] | left[1])));
    }
    UNROLL for (int w = WORDS >= 3 ? 3 : 0; w < WORDS; w++) count += __popc(left[w]);
    return __int_as_float(count) - 0x1p23f;
  }
};

// Adds up each of STEP_GROUP values over the warp. Lane l gets the sum of value l / 8.
INLINE float sumEach(const float (&v)[STEP_GROUP], int lane) {
  static_assert(STEP_GROUP == 4);
  auto trade = [&](float low, float high, int distance) {
    bool upper = lane & distance;
    return (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, distance);
  };
  return Lanes(8).reduce(trade(trade(v[0], v[2], 16), trade(v[1], v[3], 16), 8), Sum());
}

// One row on its way through a tally. Grades are compared as integers.
struct TallyRow {
  const Tally& tally;
  const int32_t* slots;  // the gate's From
  float* row;
  int2* steps;     // from the smallest grade up: its bits and the offset of its mask; then STEP_GROUP of grade 0
  int* grades;     // by term
  float* bySteps;  // the gradients
  int lane, floor, first;

  INLINE TallyRow(const Tally& tally, const int32_t* slots, float* row, float* scratch)
      : tally(tally), slots(slots), row(row), steps(reinterpret_cast<int2*>(scratch)), lane(threadIdx.x % WARP) {
    grades = reinterpret_cast<int*>(steps + tally.terms + STEP_GROUP);
    bySteps = reinterpret_cast<float*>(grades + tally.terms);
  }

  INLINE float& slot(int i) const { return row[__ldg(slots + i)]; }
  INLINE int maskOf(int term) const { return term * tally.words * WARP; }

  INLINE void sort() {
    __syncwarp();
    for (int term = lane; term < tally.terms; term += WARP) grades[term] = __float_as_int(slot(term));
    if (lane < STEP_GROUP) steps[tally.terms + lane] = {0, 0};
    __syncwarp();
    for (int term = lane; term < tally.terms; term += WARP) {
      int grade = grades[term], rank = 0;
#pragma unroll 4
      for (int other = 0; other < tally.terms; other++) rank += int64_t(grades[other]) - (other < term) < grade;
      steps[rank] = {grade, maskOf(term)};
    }
    __syncwarp();
  }

  // The number of grades that are at most the limit.
  INLINE int stepsUpTo(int limit) const {
    int count = 0;
    for (int base = 0; base < tally.terms; base += WARP)
      count += __popc(__ballot_sync(ALL_LANES, base + lane < tally.terms && grades[base + lane] <= limit));
    return count;
  }

  INLINE void setFloor(float total) {
    floor = max(1, __float_as_int(tally.floor * fminf(total, tally.usualTotal)));
    first = stepsUpTo(floor - 1);
  }

  INLINE float total() const {
    float sum = 0;
    for (int label = lane; label < tally.labelCount; label += WARP) sum += slot(tally.terms + label);
    return Lanes(WARP).reduce(sum, Sum());
  }

  // Visits each block whose shared terms reach the floor, with the rules that are gone by then and
  // the end of the steps that it counts.
  template <int WORDS, class Visit> INLINE void eachBlock(Visit visit) const {
    for (int base = 0; base < tally.blocks; base += WARP) {
      int limit = base + lane < tally.blocks ? INT32_MAX : 0;
      for (int i = 0; i < tally.sharedCount && limit > 0; i++) {
        int term = __ldg(tally.shared + i * tally.blocks + base + lane);
        if (term >= 0) limit = min(limit, grades[term]);
      }
      for (unsigned live = __ballot_sync(ALL_LANES, limit >= floor); live; live &= live - 1) {
        int owner = __ffs(live) - 1, block = base + owner;
        const uint32_t* masks = tally.masks + int64_t(block) * maskOf(tally.terms) + lane;
        Rules<WORDS> gone{};
#pragma unroll 4
        for (int s = 0; s < first; s++) gone.add(Rules<WORDS>::fetch(masks + steps[s].y));
        visit(masks, gone, stepsUpTo(__shfl_sync(ALL_LANES, limit, owner)), __ldg(tally.labels + block * WARP + lane));
      }
    }
  }

  // Steps past a block's end find no rule left, and those past the last term have the grade 0.
  template <int WORDS> INLINE void count() {
    for (int label = lane; label < tally.labelCount; label += WARP) slot(tally.terms + label) = 0;
    __syncwarp();
    eachBlock<WORDS>([&](const uint32_t* masks, Rules<WORDS> gone, int end, int label) {
      float sum = 0;
      for (int s = first; s < end; s += STEP_GROUP) {
        UNROLL for (int i = 0; i < STEP_GROUP; i++) {
          int2 step = steps[s + i];
          auto rules = Rules<WORDS>::fetch(masks + step.y);
          sum = fmaf(__int_as_float(step.x), rules.countBut(gone), sum);
          gone.add(rules);
        }
      }
      // The lanes of a label are neighbours: the first of them gathers the sum.
      unsigned starts = __ballot_sync(ALL_LANES, __shfl_up_sync(ALL_LANES, label, 1) != label) | 1;
      int length = __ffs((starts >> 1 | 1u << 31) >> lane);
      UNROLL for (int distance = 1; distance < WARP; distance *= 2) {
        float other = __shfl_down_sync(ALL_LANES, sum, distance);
        if (distance < length) sum += other;
      }
      if (starts >> lane & 1) slot(tally.terms + label) += sum;
      __syncwarp();
    });
  }

  template <int WORDS> INLINE void forwards() {
    float assumed = tally.usualTotal;
#pragma unroll 1
    for (int attempt = 0; attempt < 2; attempt++) {
      setFloor(assumed);
      count<WORDS>();
      if (!((assumed = total()) < tally.usualTotal)) break;
      __syncwarp();
    }
  }

  template <int WORDS> INLINE void backwards() {
    const int pulls = tally.terms + tally.labelCount, results = pulls + tally.labelCount;
    setFloor(total());
    for (int s = lane; s < tally.terms + STEP_GROUP; s += WARP) bySteps[s] = 0;
    __syncwarp();
    eachBlock<WORDS>([&](const uint32_t* masks, Rules<WORDS> gone, int end, int label) {
      float pull = slot(pulls + label);
      Rules<WORDS> goneBelow = gone;  // at smaller grades, so that each step of a tie counts a rule
      for (int s = first, grade = 0; s < end; s += STEP_GROUP) {
        float shares[STEP_GROUP];
        UNROLL for (int i = 0; i < STEP_GROUP; i++) {
          int2 step = steps[s + i];
          auto rules = Rules<WORDS>::fetch(masks + step.y);
          if (step.x != grade) goneBelow = gone;
          shares[i] = pull * rules.countBut(goneBelow), grade = step.x;
          gone.add(rules);
        }
        float sum = sumEach(shares, lane);
        if (lane % 8 == 0) bySteps[s + lane / 8] += sum;
      }
    });
    __syncwarp();
    for (int s = lane; s < tally.terms; s += WARP) slot(results + steps[s].y / (WORDS * WARP)) = bySteps[s];
  }

  template <int WORDS> INLINE void run(bool back) {
    if constexpr (WORDS > 1) {
      if (tally.words < WORDS) return run<WORDS - 1>(back);
    }
    back ? backwards<WORDS>() : forwards<WORDS>();
  }
};

INLINE void runTally(const Tally tally, bool back, const int32_t* slots, float* row, float* scratch) {
  TallyRow state(tally, slots, row, scratch);
  state.sort();
  state.run<MOST_TALLY_WORDS>(back);
}
