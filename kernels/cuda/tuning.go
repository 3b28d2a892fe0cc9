//go:build gpu

package cuda

// tuning holds the sizes that choose a path and split its work. None depends on the number of
// multiprocessors, so sums are split by shape.
type tuning struct {
	tensorCores bool
	sharedLimit int // bytes of shared memory that a block can have

	wave            int // blocks that give each multiprocessor of a large GPU one
	workspaceFloats int // for a chunk of rows, unless the parameters are more
	partFloats      int // for the parts of one kernel's sums

	fusedParameters int // at most, for a block to pass over all of them for every tile
	expandedWork    int // at least, in rows × rules, to repay expanding the rules in every block
	productWork     int // at least, in rows × slopes, to repay the stages around a matrix product
	longSum         int // terms from which one sum gets a large block
	choiceWork      int // at least, in terms, to repay choosing the side by which a composition skips
	mostLive        int // percent of a chunk's terms up to which a composition visits only the live ones
}

func newTuning(capability, sharedLimit int) tuning {
	return tuning{
		choiceWork: 1 << 27, mostLive: 33,
		tensorCores: capability >= tensorCapability, sharedLimit: sharedLimit,
		wave: 132, workspaceFloats: 56 << 20, partFloats: 16 << 20,
		fusedParameters: 32 << 10, expandedWork: 1 << 19, productWork: 1 << 27, longSum: 4096,
	}
}

// scratchBytes is what a training step and its validation may allocate for themselves.
func (t tuning) scratchBytes() int64 {
	const programs = 2
	return programs * int64(t.workspaceFloats+t.partFloats) * floatBytes
}

// fullThreads is the number of threads that fill a large GPU.
func (t tuning) fullThreads() int { return t.wave * 2048 }

// mostParts is the number of parts that a result of some length may be split into.
func (t tuning) mostParts(length int) int { return max(t.partFloats/length, 1) }
