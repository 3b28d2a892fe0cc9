//go:build gpu

package cuda

// #include "rulebase_arguments.h"
import "C"

import "github.com/fuzzygrad/fuzzygrad/kernels"

func (r *recorder) Links(links, peaks kernels.Buffer, job kernels.LinkJob) {
	const leastRows = 64
	inputs, rules, labels := len(job.Grid), job.Grid.Rules(), job.Targets.Cols
	threads := rules / job.Grid[inputs-1] * ceilDiv(job.Grid[inputs-1], C.LINK_TERMS)
	g := geometry{z: ceilDiv(labels, C.LINK_LABELS), threads: clamp(floorPower(r.tuning.fusedRoom()/floatBytes/inputs), 1, min(block, roundUp(threads, warp)))}
	g.x, g.sharedBytes = ceilDiv(threads, g.threads), g.threads*inputs*floatBytes
	g.y = clamp(min(job.Grades.Rows/leastRows, ceilDiv(r.tuning.fullThreads(), g.x*g.threads*g.z)), 1, r.tuning.mostParts(rules*labels))

	var sums partSums
	args := C.LinkArgs{
		grades: in(job.Grades.Data), targets: in(job.Targets.Data), links: sums.split(r, links, g.y), wholePeaks: out(peaks),
		rows: C.int64_t(job.Grades.Rows), rules: C.int32_t(rules), labels: C.int32_t(labels), parts: C.int32_t(g.y),
		faintest: kernels.FaintestLink, grid: r.gridOf(job.Grid, rules),
	}
	if job.Product {
		args.product = 1
	}
	if peaks != nil {
		args.peaks = out(r.borrow(g.y * rules))
	}
	emit(r, kernel{"rulebase_links", "links"}, g, args)
	if peaks != nil {
		emit(r, kernel{"rulebase_links", "finishPeaks"}, threadEach(rules), args)
	}
	r.pending = sums
}
