//go:build gpu

package cuda

// #include "rulebase_arguments.h"
import "C"

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const (
	slotPitch     = C.SLOT_PITCH
	stepGroup     = C.STEP_GROUP
	tallyResident = C.TALLY_RESIDENT
	// A large circuit may take this many times the usual workspace, to keep the multiprocessors busy.
	farWorkspaces = 2
)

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
		numbers: C.Numbers(constant(r, code.numbers)), rows: C.uint32_t(job.Rows), sweepCount: C.int32_t(len(code.sweeps)),
		gateWords: C.int32_t(len(code.gates) * C.sizeof_Gate / floatBytes), numberCount: C.int32_t(len(code.numbers)),
	}
	if job.Pool > 0 {
		args.shuffle = shuffleOf(job.Pool)
	}

	// A tile holds the slots, the steps of each tally, and the warps' scratch.
	name, tileFloats, blocks := "circuit", roundUp(job.Slots*slotPitch, stepGroup), r.tuning.fullThreads()/block
	var tallies []C.Tally
	for _, rules := range code.tallies {
		tally := r.tallyOf(rules)
		tally.stepsAt, tileFloats = C.int32_t(tileFloats), tileFloats+C.STEP_LISTS*warp*int(tally.pitch)
		name, blocks = "tally", tallyResident*r.tuning.wave
		tallies, args.scratchFloats = append(tallies, tally), max(args.scratchFloats, tally.pitch)
	}
	args.scratchAt, tileFloats = C.int32_t(tileFloats), tileFloats+C.CIRCUIT_WARPS*int(args.scratchFloats)

	g, totalled := geometry{x: min(ceilDiv(job.Rows, warp), blocks), threads: block}, job.PortsOf(kernels.GateTotal)
	for _, port := range totalled {
		g.x = min(g.x, r.tuning.mostParts(job.Ports[port].Data.Len()))
	}
	if tileFloats*floatBytes <= r.tuning.fusedRoom() {
		name, g.sharedBytes = name+"Near", tileFloats*floatBytes
	} else {
		name, g.x = name+"Far", clamp(farWorkspaces*r.tuning.workspaceFloats/tileFloats, 1, g.x)
		args.workspace, args.tileFloats = out(r.borrow(g.x*tileFloats)), C.int64_t(tileFloats)
	}
	for i := 0; i < len(tallies) && job.PortsOf(kernels.GateTallyBack) != nil; i++ {
		const mostGroups = 32
		tally, groupFloats := &tallies[i], g.x*warp*warp
		groups := min(int(tally.blocks*tally.pitch)/stepGroup, mostGroups, r.tuning.workspaceFloats/len(tallies)/groupFloats)
		tally.logGroups, tally.logs = C.int32_t(groups), C.Log(r.allocate(groups*groupFloats).address)
	}
	args.tallies = C.Tallies(constant(r, tallies))
	sums := r.bindPorts(&args, job.Ports, totalled, g.x)
	emit(r, kernel{"rulebase", name}, g, args)
	r.pending = sums
}

// bindPorts gives each block a part of the ports that are totalled.
func (r *recorder) bindPorts(args *C.CircuitArgs, ports []kernels.Port, totalled []int, blocks int) (sums partSums) {
	bound, numbers := make([]C.CircuitPort, len(ports)), make([]int32, len(totalled))
	for i, port := range ports {
		bound[i] = C.CircuitPort{data: out(port.Data), columns: C.int32_t(port.Cols), picked: truth(port.Picked)}
	}
	for i, port := range totalled {
		whole := ports[port].Data
		numbers[i], bound[port] = int32(port), C.CircuitPort{data: sums.split(r, whole, blocks), columns: C.int32_t(whole.Len())}
	}
	args.ports, args.totalled, args.totalledCount = C.CircuitPorts(constant(r, bound)), C.Numbers(constant(r, numbers)), C.int32_t(len(numbers))
	return sums
}

func (r *recorder) tallyOf(tally *kernels.Tally) C.Tally {
	plan := tally.Plan(warp, 1, 2, 3, C.MOST_TALLY_WORDS)
	var labels, shared []int32
	for b, block := range plan.Blocks {
		labels = append(labels, labelRuns(block.Labels)...)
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
		pitch: C.int32_t(roundUp(tally.Terms, stepGroup) + stepGroup), floor: C.float(tally.Floor()), usualTotal: kernels.UsualTotal,
	}
}

// labelRuns makes one block's part of a C.Tally's labels.
func labelRuns(labels []int32) []int32 {
	pairs, run := make([]int32, 2*warp), int32(0)
	labelOf := func(lane int) int32 { return labels[min(lane, len(labels)-1)] }
	for lane := warp - 1; lane >= 0; lane-- {
		run++
		if pairs[2*lane], pairs[2*lane+1] = labelOf(lane), -run; lane == 0 || labelOf(lane-1) != labelOf(lane) {
			pairs[2*lane+1], run = run, 0
		}
	}
	return pairs
}
