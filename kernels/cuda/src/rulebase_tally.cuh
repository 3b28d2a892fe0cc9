// Tallies. A warp takes one row, and its lanes are the lanes of the plan, so no warp diverges.
// Grades are compared as integers.
#pragma once
#include "../rulebase_arguments.h"
#include "common.cuh"

static_assert(STEP_GROUP == 4, "a group's counts are the bytes of a word");

// The rules of one lane of a block.
template <int WORDS> struct Rules {
  uint32_t word[WORDS];

  // Written out, the address is one instruction on the multiplier, which has time to spare.
  static INLINE Rules fetch(const uint32_t* masks, int term) {
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(masks) : "r"(term), "n"(WORDS * WARP * sizeof(uint32_t)));
    Rules rules;
    UNROLL for (int w = 0; w < WORDS; w++) rules.word[w] = __ldg(masks + w * WARP);
    return rules;
  }
  INLINE void add(const Rules& other) {
    UNROLL for (int w = 0; w < WORDS; w++) word[w] |= other.word[w];
  }
  INLINE Rules but(Rules other) const {
    UNROLL for (int w = 0; w < WORDS; w++) other.word[w] = word[w] & ~other.word[w];
    return other;
  }
  // Counting bits is slow, so three words are added as two.
  INLINE uint32_t count() const {
    uint32_t count = 0;
    if constexpr (WORDS >= 3) {
      count = __popc(word[0] ^ word[1] ^ word[2]) + 2 * __popc((word[0] & word[1]) | (word[2] & (word[0] | word[1])));
    }
    UNROLL for (int w = WORDS >= 3 ? 3 : 0; w < WORDS; w++) count += __popc(word[w]);
    return count;
  }
};

// Converts byte i through the bits of 2²³, since a true conversion would compete with counting.
INLINE float countAt(uint32_t counts, int i) { return __uint_as_float(__byte_perm(counts, 0x4b000000, 0x7440 + i)) - 0x1p23f; }

// Adds up each of a group's values over the warp. Lane l gets the sum of value l / 8.
INLINE float sumEach(const float (&v)[STEP_GROUP], int lane) {
  auto trade = [&](float low, float high, int distance) {
    bool upper = lane & distance;
    return (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, distance);
  };
  return Lanes(8).reduce(trade(trade(v[0], v[2], 16), trade(v[1], v[3], 16), 8), Sum());
}

// A row's steps go from the smallest grade up. The grade 0 fills their last group, and at the very
// end is the row's floor.
struct Steps {
  int* grades;
  int pitch;

  INLINE Steps(const Tally& tally, float* tile, int row) : grades(reinterpret_cast<int*>(tile) + tally.stepsAt + STEP_LISTS * row * tally.pitch), pitch(tally.pitch) {}
  INLINE int* terms() const { return grades + pitch; }
  INLINE int* ofTerm() const { return grades + 2 * pitch; }
  INLINE int& floor() const { return grades[pitch - 1]; }

  struct Group {
    int value[STEP_GROUP];
    INLINE explicit Group(const int* first) { *reinterpret_cast<int4*>(value) = *reinterpret_cast<const int4*>(first); }
  };
};

// Here a lane is a row, and the warps share out the terms.
INLINE void sortSteps(const Tally& tally, const int32_t* slots, float* tile) {
  const int row = threadIdx.x % WARP;
  const Steps steps(tally, tile, row);
  auto gradeOf = [&](int term) { return max(0, __float_as_int(tile[__ldg(slots + term) + row])); };
  constexpr int TOGETHER = 5;
  for (int first = threadIdx.x / WARP * TOGETHER; first < tally.pitch; first += CIRCUIT_WARPS * TOGETHER) {
    int own[TOGETHER], rank[TOGETHER] = {};
    UNROLL for (int i = 0; i < TOGETHER; i++) {
      own[i] = first + i < tally.terms ? gradeOf(first + i) : 0;
      UNROLL for (int j = 0; j < i; j++) rank[i] += own[j] == own[i];
    }
    for (int other = 0; other < tally.terms && first < tally.terms; other++) {
      unsigned grade = gradeOf(other) - (other < first);  // an earlier term wins a tie
      UNROLL for (int i = 0; i < TOGETHER; i++) rank[i] += (grade - own[i]) >> 31;
    }
    UNROLL for (int i = 0; i < TOGETHER; i++) {
      int term = first + i, step = term < tally.terms ? rank[i] : term;
      if (term < tally.pitch) steps.grades[step] = own[i], steps.terms()[step] = term < tally.terms ? term : 0, steps.ofTerm()[term] = step;
    }
  }
  __syncthreads();
}

// One row on its way through a tally. The forward pass logs its counts, as far as there is room, so
// that the backward pass seldom counts again.
template <int WORDS> struct TallyRow {
  const Tally& tally;
  const int32_t* slots;  // the gate's From
  float* column;
  Steps steps;
  uint32_t* log;
  int lane, faint, first;  // the steps under the floor, and the start of the group that follows them

  INLINE TallyRow(const Tally& tally, const int32_t* slots, float* tile, int row)
      : tally(tally), slots(slots), column(tile + row), steps(tally, tile, row), lane(threadIdx.x % WARP) {
    log = tally.logs + (size_t(blockIdx.x * WARP + row) * tally.logGroups) * WARP + lane;
  }

  INLINE float& slot(int i) const { return column[__ldg(slots + i)]; }

  template <class Test> INLINE int countSteps(Test test) const {
    int count = 0;
#pragma unroll 1
    for (int s = lane; s - lane < tally.terms; s += WARP) count += __popc(__ballot_sync(ALL_LANES, s < tally.terms && test(s)));
    return count;
  }

  INLINE void setFloor(int floor) {
    faint = countSteps([&](int s) { return steps.grades[s] < floor; });
    first = faint / STEP_GROUP * STEP_GROUP;
  }

  // Visits each block whose shared terms reach the floor, with the step after which it has no rule left.
  template <class Visit> INLINE void eachBlock(Visit visit) const {
    for (int base = 0; base < tally.blocks; base += WARP) {
      int last = base + lane < tally.blocks ? tally.terms - 1 : -1;
#pragma unroll 1
      for (int i = 0; i < tally.sharedCount && last >= 0; i++) {
        int term = __ldg(tally.shared + i * tally.blocks + base + lane);
        if (term >= 0) last = min(last, steps.ofTerm()[term]);
      }
      for (unsigned live = __ballot_sync(ALL_LANES, last >= faint); live; live &= live - 1) {
        int owner = __ffs(live) - 1;
        int2 label = __ldg(reinterpret_cast<const int2*>(tally.labels) + (base + owner) * WARP + lane);
        visit(base + owner, __shfl_sync(ALL_LANES, last, owner), label.x, label.y);
      }
    }
  }

  // Hands each group of steps its counts. With TIES, every step of a tie counts a rule, and not only
  // the first. Without, a count is the growth of what is gone.
  template <bool TIES, class Visit> INLINE void walk(int block, int last, Visit visit) const {
    const uint32_t* masks = tally.masks + size_t(block) * tally.terms * WORDS * WARP + lane;
    Rules<WORDS> gone{};
    int s = 0;
#pragma unroll 1
    for (; s < first; s += STEP_GROUP) {
      UNROLL for (int term : Steps::Group(steps.terms() + s).value) gone.add(Rules<WORDS>::fetch(masks, term));
    }
    Rules<WORDS> goneBelow = gone;
    uint32_t before = gone.count();
#pragma unroll 1
    for (int previous = -1; s <= last; s += STEP_GROUP) {
      const Steps::Group grades(steps.grades + s), terms(steps.terms() + s);
      uint32_t counts = 0;
      UNROLL for (int i = 0; i < STEP_GROUP; i++) {
        auto rules = Rules<WORDS>::fetch(masks, terms.value[i]);
        if (grades.value[i] != previous) goneBelow = gone;
        gone.add(rules);
        counts += (TIES ? rules.but(goneBelow) : gone).count() << 8 * i, previous = grades.value[i];
      }
      visit(s, grades, TIES ? counts : counts - (counts << 8) - before);
      before = counts >> 24;
    }
  }

  // Returns the total of the sums.
  INLINE float count() const {
#pragma unroll 1
    for (int label = lane; label < tally.labelCount; label += WARP) slot(tally.terms + label) = 0;
    __syncwarp();
    float total = 0;
    int logged = 0;
    eachBlock([&](int block, int last, int label, int run) {
      float sum = 0;
      walk<false>(block, last, [&](int, const Steps::Group& grades, uint32_t counts) {
        UNROLL for (int i = 0; i < STEP_GROUP; i++) sum = fmaf(__int_as_float(grades.value[i]), countAt(counts, i), sum);
        if (logged < tally.logGroups) __stcg(log + logged * WARP, counts);
        logged++;
      });
      total += sum;
      UNROLL for (int distance = 1; distance < WARP; distance *= 2) {
        float other = __shfl_down_sync(ALL_LANES, sum, distance);
        if (distance < abs(run)) sum += other;
      }
      if (run > 0) slot(tally.terms + label) += sum;
      __syncwarp();
    });
    return Lanes(WARP).reduce(total, Sum());
  }

  INLINE void forwards() {
    float total = tally.usualTotal;
#pragma unroll 1
    for (int attempt = 0; attempt < 2; attempt++) {
      const int floor = max(1, __float_as_int(tally.floor * total));
      if (setFloor(floor); lane == 0) steps.floor() = floor;
      if (!((total = count()) < tally.usualTotal)) break;
    }
  }

  INLINE void backwards(float* bySteps) {
    setFloor(steps.floor());
    const bool tied = countSteps([&](int s) { return s > faint && steps.grades[s] == steps.grades[s - 1]; });
#pragma unroll 1
    for (int s = lane; s < tally.pitch; s += WARP) bySteps[s] = 0;
    __syncwarp();
    int logged = 0;
    eachBlock([&](int block, int last, int label, int) {
      const float pull = slot(tally.terms + label);
      auto pass = [&](int s, uint32_t counts) {
        float shares[STEP_GROUP];
        UNROLL for (int i = 0; i < STEP_GROUP; i++) shares[i] = pull * countAt(counts, i);
        float sum = sumEach(shares, lane);
        if (lane % 8 == 0) bySteps[s + lane / 8] += sum;
      };
      const uint32_t* entry = log + logged * WARP;
      logged += unsigned(last - first) / STEP_GROUP + 1;
      if (tied) last = countSteps([&](int s) { return steps.grades[s] <= steps.grades[last]; }) - 1;
      if (tied || logged > tally.logGroups) return walk<true>(block, last, [&](int s, const Steps::Group&, uint32_t counts) { pass(s, counts); });
#pragma unroll 1
      for (int s = first; s <= last; s += STEP_GROUP, entry += WARP) pass(s, __ldcg(entry));
    });
    __syncwarp();
#pragma unroll 1
    for (int s = lane; s < tally.terms; s += WARP) slot(tally.terms + tally.labelCount + 1 + steps.terms()[s]) = bySteps[s];
    __syncwarp();
  }
};

// The whole block calls this. BySteps is a warp's own scratch.
template <int WORDS = MOST_TALLY_WORDS> INLINE void runTally(const Tally& tally, bool back, const int32_t* slots, float* tile, float* bySteps) {
  if constexpr (WORDS > 1) {
    if (tally.words < WORDS) return runTally<WORDS - 1>(tally, back, slots, tile, bySteps);
  }
#pragma unroll 1
  for (int row = threadIdx.x / WARP; row < WARP; row += CIRCUIT_WARPS) {
    TallyRow<WORDS> state(tally, slots, tile, row);
    back ? state.backwards(bySteps) : state.forwards();
  }
}
