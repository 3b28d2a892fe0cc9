//go:build gpu

package cuda

// #include "rulebase_arguments.h"
import "C"

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const slotPitch = C.SLOT_PITCH

var _ [kernels.GateTallyBack]struct{} = [C.GATE_TALLY_BACK]struct{}{}

// circuitCode is a circuit as the kernels read it.
type circuitCode struct {
	sweeps  []C.Sweep
	levels  []C.Level
	gates   []C.Gate
	numbers []int32
	tallies []*kernels.Tally
}

func encodeCircuit(circuit *kernels.Circuit) (c circuitCode) {
	for _, sweep := range circuit.Sweeps {
		first := len(c.levels)
		for banks := sweep.Banks; len(banks) > 0; {
			end := 1
			for end < len(banks) && banks[end].Level == banks[0].Level {
				end++
			}
			c.addLevel(banks[:end])
			banks = banks[end:]
		}
		c.sweeps = append(c.sweeps, C.Sweep{firstLevel: C.int32_t(first), endLevel: C.int32_t(len(c.levels)), turns: C.int32_t(sweep.Turns), stride: C.int32_t(sweep.Stride)})
	}
	c.levels = append(c.levels, C.Level{first: C.int32_t(len(c.gates))})
	return c
}

func (c *circuitCode) addLevel(banks []kernels.Bank) {
	level := C.Level{first: C.int32_t(len(c.gates))}
	for _, bank := range banks {
		if bank.Tally == nil {
			c.addBank(bank, bank.Port)
		}
	}
	level.tallies = C.int32_t(len(c.gates))
	for _, bank := range banks {
		if bank.Tally != nil {
			if !slices.Contains(c.tallies, bank.Tally) {
				c.tallies = append(c.tallies, bank.Tally)
			}
			c.addBank(bank, slices.Index(c.tallies, bank.Tally))
		}
	}
	c.levels = append(c.levels, level)
}

func (c *circuitCode) addBank(bank kernels.Bank, port int) {
	for _, gate := range bank.Gates {
		gate = bank.Kind.Spread(gate, slotPitch)
		c.gates = append(c.gates, C.Gate{
			kindAndPort: C.int32_t(int(bank.Kind) | port<<8), to: C.int32_t(gate.To), from: C.int32_t(len(c.numbers)), count: C.int32_t(len(gate.From)),
		})
		c.numbers = append(append(c.numbers, gate.From...), make([]int32, len(gate.From)%2)...)
	}
}

func (r *recorder) Circuit(job kernels.CircuitJob) {
	code := encodeCircuit(job.Circuit)
	args := C.CircuitArgs{
		sweeps: C.Sweeps(constant(r, code.sweeps)), levels: C.Levels(constant(r, code.levels)), gates: C.Gates(constant(r, code.gates)),
		numbers: C.Numbers(constant(r, code.numbers)), rows: C.int64_t(job.Rows), sweepCount: C.int32_t(len(code.sweeps)),
		stepsAt: C.int32_t(roundUp(job.Slots*slotPitch, 2)),
	}
	if job.Pool > 0 {
		args.shuffle = shuffleOf(job.Pool)
	}
	name := "circuit"
	var tallies []C.Tally
	for _, tally := range code.tallies {
		const floatsToAStep = 4
		name, tallies = "tally", append(tallies, r.tallyOf(tally))
		args.stepFloats = max(args.stepFloats, C.int32_t(floatsToAStep*(tally.Terms+C.STEP_GROUP)))
	}
	args.tallies = C.Tallies(constant(r, tallies))
	tileFloats := int(args.stepsAt + C.CIRCUIT_WARPS*args.stepFloats)
	args.tileFloats = C.int64_t(tileFloats)

	g := geometry{x: min(ceilDiv(job.Rows, warp), r.tuning.fullThreads()/block), threads: block}
	totalled := job.PortsOf(kernels.GateTotal)
	for _, port := range totalled {
		g.x = min(g.x, r.tuning.mostParts(job.Ports[port].Data.Len()))
	}
	if tileFloats*floatBytes <= r.tuning.fusedRoom() {
		name, g.sharedBytes = name+"Near", tileFloats*floatBytes
	} else {
		name, g.x = name+"Far", clamp(farWorkspaces*r.tuning.workspaceFloats/tileFloats, 1, g.x)
		args.workspace = out(r.borrow(g.x * tileFloats))
	}

	var sums partSums
	ports, totalledPorts := make([]C.CircuitPort, len(job.Ports)), make([]int32, len(totalled))
	for i, port := range job.Ports {
		if ports[i] = (C.CircuitPort{data: out(port.Data), columns: C.int32_t(port.Cols)}); port.Picked {
			ports[i].picked = 1
		}
	}
	for i, port := range totalled {
		whole := job.Ports[port].Data
		totalledPorts[i], ports[port] = int32(port), C.CircuitPort{data: sums.split(r, whole, g.x), columns: C.int32_t(whole.Len())}
	}
	args.ports, args.totalled, args.totalledCount = C.CircuitPorts(constant(r, ports)), C.Numbers(constant(r, totalledPorts)), C.int32_t(len(totalled))
	emit(r, kernel{"rulebase", name}, g, args)
	r.pending = sums
}

// farWorkspaces is how many times the usual workspace a large circuit may take, to have a block
// on each multiprocessor.
const farWorkspaces = 4

func (r *recorder) tallyOf(tally *kernels.Tally) C.Tally {
	plan := tally.Plan(warp, 1, 2, 3, C.MOST_TALLY_WORDS)
	var labels, shared []int32
	for b, block := range plan.Blocks {
		labels = append(labels, block.Labels...)
		for i, term := range block.Shared {
			if i*len(plan.Blocks) == len(shared) {
				shared = append(shared, slices.Repeat([]int32{-1}, len(plan.Blocks))...)
			}
			shared[i*len(plan.Blocks)+b] = term
		}
	}
	return C.Tally{
		masks: C.Bits(constant(r, plan.Masks)), labels: C.Numbers(constant(r, labels)), shared: C.Numbers(constant(r, shared)),
		terms: C.int32_t(tally.Terms), labelCount: C.int32_t(tally.Labels), words: C.int32_t(plan.Words),
		blocks: C.int32_t(len(plan.Blocks)), sharedCount: C.int32_t(len(shared) / max(1, len(plan.Blocks))),
		floor: C.float(tally.Floor()), usualTotal: kernels.UsualTotal,
	}
}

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
